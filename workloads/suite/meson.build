sources += files(
  'suite.c',
  'vectoradd.c',
)
