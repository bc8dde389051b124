sources += files(
  'attack.c',
  'conclude.c',
  'correlation.c',
  'goal.c',
  'joint/joint.c',
  'joint/modes.c',
  'joint/scores.c',
  'joint/signal.c',
  'joint/slopes.c',
  'kernels_portable.c',
  'means.c',
  'models.c',
  'predictor.c',
  'ranking.c',
  'significance.c',
  'store.c',
  'times.c',
)

if host_machine.cpu_family() == 'x86_64'
  kernels += static_library('attack_avx2', 'kernels_avx2.c',
    c_args: '-mavx2',
    include_directories: private_include,
    gnu_symbol_visibility: 'hidden',
    pic: true)
endif
subdir('search')
