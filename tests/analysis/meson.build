names = [
  'brute_force',
  'exact',
  'monte_carlo',
  'stats_information',
  'stats_moments',
]
