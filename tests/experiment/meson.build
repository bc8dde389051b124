names = [
  'leakage',
]
