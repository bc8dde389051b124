subdir('stats')
sources += files(
  'buckets.c',
  'coalescing.c',
  'frequency.c',
  'leakage.c',
  'metrics.c',
  'occupancy.c',
  'success.c',
)
