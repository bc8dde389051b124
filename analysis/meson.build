subdir('stats')
