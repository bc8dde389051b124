names = ['random', 'settings', 'text']
