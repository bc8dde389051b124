sources += files('cipher.c', 'schedule.c', 'tables.c')
