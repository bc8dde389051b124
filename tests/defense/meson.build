names = ['custom', 'schemes', 'subwarps']
