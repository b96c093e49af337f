# A shared controller whose nodes all come from Slurm. docs/slurm.md explains the keys.
listen: 0.0.0.0:7070

slurm:
  pools:
    # Campaigns that ask for nothing get the first.
    zen4:
      partition: compute
      constraint: zen4
      labels: {cpu: zen4}
      time: 4h
      at_once: 8
    # Shared nodes start sooner, and their timings are noisier.
    debug:
      partition: debug
      exclusive: false
      cpus: 8
      time: 30m
      at_once: 2
