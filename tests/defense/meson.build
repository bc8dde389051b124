names = ['schemes', 'subwarps']
