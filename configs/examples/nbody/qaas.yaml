# A Fortran program with modules, a Makefile and an input deck.
build:
  command: make -j{jobs}
  executable: nbody

run:
  inputs: [nbody.in]

check:
  - value: 'kinetic energy = +(\S+)'
    relative: 1e-9
  - value: 'energy drift = +(\S+)'
    below: 1e-4

variants: standard
