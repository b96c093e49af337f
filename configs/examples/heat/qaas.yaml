# Which compiler and flags make this solver fastest? `qaas run qaas.yaml` finds out.
build:
  executable: heat

run:
  command: "{executable} --size 128 --steps 15000"
  threads: 1

check:
  - value: 'energy = (\S+)'
    relative: 1e-9
  - value: 'peak = (\S+)'
    relative: 1e-9

variants: standard
