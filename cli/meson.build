cli_sources = files(
  'arguments.c',
  'help.c',
  'leakage.c',
  'main.c',
  'terminal.c',
)
