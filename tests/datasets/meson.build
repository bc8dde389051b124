names = [
  'forms',
  'npy',
  'refusals',
  'tables',
  'writer',
]
