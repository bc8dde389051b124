names = [
  'command',
  'figure',
]
