sources += files(
  'leakage.c',
  'leakage_table.c',
  'simulate.c',
  'victim.c',
)
