#!/bin/sh
# A campaign within one job of your own: sbatch campaign.sbatch [FILE]
# After the time limit, `qaas resume` in another job carries on.
#SBATCH --job-name=qaas
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --time=2:00:00

# A home serves one host at a time, so each folder that you submit from gets its own.
export QAAS_HOME="$PWD/qaas-results/home"
exec qaas run "$@"
