names = ['commands']
