# Settings for `qaas-agent --config FILE`. Every key is optional; remove the # before one to set it.
# The values are the defaults, unless a comment calls them an example. Paths are relative to this
# file. To offer only some CPUs, start the agent under taskset.

# The node's name. The default is the host's. An example:
#name: node17

# For campaigns to ask for under nodes.labels. Every node also has name, class and arch. An example:
#labels:
#  cpu: zen4
#  rack: 7

# Where work is done: a local disk that all accounts can reach, and that lets programs run. The
# default is $QAAS_SCRATCH, or else $TMPDIR. An example:
#scratch: /local/qaas

# Sources, builds and compile caches that are kept between tasks. The least recently used go first.
#cache:
#  size: 20GiB
#  keep: 1d

# With less free in `scratch`, the node takes no tasks.
#reserve: 64MiB

# debug, info, warning or error.
#log: info
