sources += files('output.c', 'table.c', 'table_write.c')
