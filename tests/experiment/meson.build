names = [
  'agreement',
  'attack',
  'leakage',
  'validation',
  'victim',
]
