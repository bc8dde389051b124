sources += files(
  'enumerate.c',
  'losses.c',
  'rank.c',
)
