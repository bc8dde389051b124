names = [
  'correlation',
  'enumerate',
  'joint',
  'predictor',
  'rank',
  'significance',
]
