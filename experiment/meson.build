sources += files(
  'attack.c',
  'attack_report.c',
  'leakage.c',
  'leakage_table.c',
  'simulate.c',
  'victim.c',
)
