names = ['cipher']
