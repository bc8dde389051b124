subdir('stats')
sources += files(
  'coalescing.c',
  'frequency.c',
  'leakage.c',
  'metrics.c',
  'occupancy.c',
  'success.c',
)
