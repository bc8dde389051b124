stand_in = static_library('stand_in', collector_host, 'stand_in.c', dependencies: internal)
stand_in_program = executable('collect_stand_in', collector_main,
  link_with: stand_in,
  dependencies: internal)
collector_env = test_env
collector_env.set('COLLECT', stand_in_program.full_path())

test('collect',
  executable('test_collect', 'test_collect.c',
    link_with: [stand_in, support],
    dependencies: [internal, cmocka]),
  suite: 'collector', env: collector_env, depends: [warpleak, stand_in_program], timeout: 300)

if cuda_works
  ptx = custom_target('ptx',
    input: '../../collector/device.cu',
    output: 'device.ptx',
    depfile: 'device.ptx.d',
    command: [nvcc_command, '-ptx'])
  test('cuda', find_program('cuda.sh'), args: [collector, ptx], suite: 'collector')
endif
