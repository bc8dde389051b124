names = ['aes']
