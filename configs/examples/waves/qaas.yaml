# A hybrid program: MPI ranks share the rows of a grid, and OpenMP threads share each rank's rows.
build:
  executable: waves

run:
  command: "{executable} 256 12000"
  ranks: 1
  threads: 1

check:
  - value: 'energy = (\S+)'
    relative: 1e-9
  - value: 'crest = (\S+)'
    relative: 1e-9

variants: quick

scaling:
  ranks: auto
  threads: auto
