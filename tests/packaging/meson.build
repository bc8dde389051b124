test('interface', find_program('interface.sh'),
  args: [libwarpleak, meson.project_source_root() / 'include'],
  suite: 'packaging')
test('help', find_program('help.sh'),
  args: [warpleak, manual, meson.project_source_root()],
  suite: 'packaging')
