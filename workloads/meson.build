sources += files('aes/kernel.c', 'aes/program.c')
subdir('trace')
