names = ['custom', 'schemes', 'scope', 'subwarps']
