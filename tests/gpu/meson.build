names = ['caches', 'coalescer', 'cores', 'memory']
