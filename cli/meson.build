cli_sources = files(
  'arguments.c',
  'attack.c',
  'evaluate.c',
  'help.c',
  'leakage.c',
  'main.c',
  'plot.c',
  'reproduce.c',
  'run.c',
  'simulate.c',
  'terminal.c',
  'tvla.c',
)
