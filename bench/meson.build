benchmark('attack_kernel', executable('attack_kernel', 'attack_kernel.c', dependencies: internal))
benchmark('attack_alarms', executable('attack_alarms', 'attack_alarms.c', dependencies: internal),
  args: [files('../tests/data/gpgpu_sim_caches_on.csv'), '200', 'attacker', 'baseline'],
  timeout: 300)
benchmark('trace_scaling', executable('trace_scaling', 'trace_scaling.c', dependencies: internal),
  timeout: 300)
