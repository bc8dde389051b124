sources += files(
  'bins.c',
  'information.c',
  'intervals.c',
  'moments.c',
  'welch.c',
)
