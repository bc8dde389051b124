names = [
  'aes',
  'device',
  'language',
  'programs',
  'suite',
  'trace',
  'trace_list',
  'trace_refusals',
]
