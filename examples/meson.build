# Each is an ordinary client of the library, and exits with 0 if it worked.
foreach name : [
  'attack_buffer',
  'custom_defense',
  'custom_workload',
]
  example = executable(name, name + '.c', include_directories: public_include, link_with: libwarpleak)
  test(name, example, suite: 'examples', workdir: meson.current_build_dir(), timeout: 300)
endforeach
