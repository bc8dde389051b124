sources += files(
  'bcoal/bcoal.c',
  'custom/custom.c',
  'rcoal/rcoal.c',
  'rcoal/subwarps.c',
  'registry.c',
  'scope.c',
)
