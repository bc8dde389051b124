sources += files(
  'arithmetic.c',
  'emit.c',
  'expression.c',
  'interpreter.c',
  'lexer.c',
  'statement.c',
)
