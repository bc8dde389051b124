cli_sources = files(
  'arguments.c',
  'help.c',
  'main.c',
  'terminal.c',
)
