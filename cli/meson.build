cli_sources = files(
  'arguments.c',
  'help.c',
  'leakage.c',
  'main.c',
  'simulate.c',
  'terminal.c',
)
