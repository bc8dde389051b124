names = [
  'agreement',
  'leakage',
  'validation',
  'victim',
]
