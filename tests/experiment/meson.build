names = [
  'agreement',
  'attack',
  'evaluate',
  'leakage',
  'reproduce',
  'run',
  'tvla',
  'validation',
  'victim',
]
