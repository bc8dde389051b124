benchmark('attack_kernel', executable('attack_kernel', 'attack_kernel.c', dependencies: internal))
