project('first', 'c')

executable('first', 'first.c', dependencies: dependency('octavo'))
