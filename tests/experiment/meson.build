names = [
  'agreement',
  'attack',
  'buffer',
  'evaluate',
  'leakage',
  'reproduce',
  'run',
  'tvla',
  'validation',
  'victim',
  'workloads',
]
