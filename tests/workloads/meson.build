names = [
  'aes',
  'trace',
  'trace_list',
  'trace_refusals',
]
