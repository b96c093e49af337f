# Settings for `qaas-controller --config FILE`. Every key is optional; remove the # before one to
# set it. The values are the defaults, unless a comment calls them an example. Paths are relative to
# this file. A change takes effect at the next start.

# Where agents and users connect, with TLS. Without it, only this account on this host can. An example:
#listen: 0.0.0.0:7070

# The address that access files give, where callers must spell it otherwise. An example:
#address: qaas.example.org:7070

# Where the dashboard and /metrics are served. Without it, nowhere. An example:
#dashboard: 0.0.0.0:7443

# The site's own certificate, in place of the one made at the first start. Without `ca`, callers
# trust their system's authorities. An example:
#tls:
#  certificate: qaas.crt
#  key: qaas.key
#  ca: site-ca.crt

# Nodes from Slurm, which docs/slurm.md explains. It needs `listen`. An example:
#slurm:
#  submit_as: sudo -n -u {user}
#  pools:
#    zen4: {partition: compute, constraint: zen4, labels: {cpu: zen4}, time: 4h, at_once: 4}

# For each user. `none` lifts a limit.
#limits:
#  nodes: none      # in use at once
#  campaigns: 1000  # queued or running
#  disk: 100GiB     # sources, builds and results on the controller
#  time: none       # node time of one campaign, such as 48h

# Other limits for some users, the admin too. An example:
#users:
#  alice: {nodes: 16, disk: 1TiB}

# For each user. Five seconds' worth may come at once.
#requests:
#  per_second: 100
#  at_once: 256

# The first two count from a campaign's end, and may be `forever`.
#retention:
#  working_files: 7d   # its source, inputs and losing builds; without them it cannot be resumed
#  campaigns: forever  # all of it, results too
#  uploads: 1d         # a file that no campaign came to use

# With less free on the home's disk, no task starts and no campaign is accepted.
#reserve: 256MiB

# A node that is silent for so long loses its tasks to others.
#lease: 60s

# How often one task may be lost with its node, or how many Slurm jobs in a row may do no work, before
# a campaign fails.
#attempts: 3

# debug, info, warning or error.
#log: info
