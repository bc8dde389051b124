sources += files(
  'arithmetic.c',
  'assignment.c',
  'emit.c',
  'expression.c',
  'interpreter.c',
  'lexer.c',
  'statement.c',
)
