names = ['random', 'settings']
