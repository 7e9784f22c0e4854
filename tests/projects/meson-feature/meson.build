# LAPACK is a feature that is off, and pkg-config knows the system's.
project('solve', 'c', version: '2.0')
lapack = dependency('lapack', required: get_option('lapack'))
divide = shared_library('divide', 'divide.c', dependencies: lapack, c_args: lapack.found() ? ['-DHAVE_LAPACK'] : [], install: true)
executable('solve', 'main.c', link_with: divide, install: true)
