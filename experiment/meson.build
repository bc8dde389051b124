sources += files(
  'attack.c',
  'attack_report.c',
  'leakage.c',
  'leakage_table.c',
  'plot.c',
  'simulate.c',
  'trial.c',
  'victim.c',
)
