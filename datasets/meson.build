sources += files(
  'output.c',
  'reader.c',
  'record.c',
  'table.c',
  'table_write.c',
  'writer.c',
)
