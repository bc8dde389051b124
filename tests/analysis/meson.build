names = [
  'stats_information',
  'stats_moments',
]
