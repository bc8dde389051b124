sources += files(
  'leakage.c',
  'leakage_table.c',
)
