names = [
  'correlation',
  'enumerate',
  'predictor',
  'rank',
]
