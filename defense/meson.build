sources += files('bcoal/bcoal.c', 'rcoal/rcoal.c', 'rcoal/subwarps.c', 'registry.c')
