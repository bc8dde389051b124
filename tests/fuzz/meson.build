# Built only where the library is instrumented for libFuzzer, as scripts/fuzz sets it up.
if get_option('c_args').contains('-fsanitize=fuzzer-no-link')
  foreach name : [
    'dataset',
    'npy',
    'table',
  ]
    executable('fuzz_' + name, 'fuzz_' + name + '.c',
      dependencies: internal,
      link_args: '-fsanitize=fuzzer')
  endforeach
endif
