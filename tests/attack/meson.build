names = [
  'enumerate',
  'rank',
]
