#!/bin/sh
# A campaign within a job of your own:     sbatch campaign.sbatch run qaas.yaml
# After the time limit, in another job:    sbatch campaign.sbatch resume
#SBATCH --job-name=qaas
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --time=2:00:00

# A home serves one host at a time, so each folder that you submit from gets its own. Other commands,
# such as `qaas list`, need this variable too.
export QAAS_HOME="$PWD/qaas-results/home"
exec qaas "${@:-run}"
