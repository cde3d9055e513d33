#!/bin/bash
# Runs minesweep on Ray across a Slurm allocation. With minesweep's environment active:
#
#   sbatch examples/slurm.sbatch experiment=games board=expert solver=fast trials=1e9 out=billion
#
# For a solver of your own that needs a GPU:
#
#   sbatch --gpus-per-node=4 examples/slurm.sbatch experiment=games solver=mine:Mine gpus_per_worker=1
#
# The arguments are those of `minesweep run`. Five minutes before its time limit the job writes its report
# and requeues itself. A requeued job, for that or any other reason, goes on from what is stored.
#
#SBATCH --job-name=minesweep
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --mem-per-cpu=1G
#SBATCH --time=4:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@300
#SBATCH --open-mode=append
set -euo pipefail

RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_USAGE_STATS_ENABLED=0
# Other jobs may share these nodes, so this start has its own folder and port.
export RAY_TMPDIR=/tmp/ray-$SLURM_JOB_ID-${SLURM_RESTART_COUNT:-0}
port=$((20000 + SLURM_JOB_ID % 10000))
head=$SLURMD_NODENAME

# Ray would size itself by the whole node. A port of 0 is any free one.
step=(srun --ntasks-per-node=1 --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit=0)
node=(ray start --block --num-cpus="$SLURM_CPUS_PER_TASK" --num-gpus="${SLURM_GPUS_ON_NODE:-0}"
    --object-store-memory=1000000000 --min-worker-port=0 --max-worker-port=0 --dashboard-agent-listen-port=0)
megabytes=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * SLURM_CPUS_PER_TASK))}
if ((megabytes)); then node+=(--memory=$((megabytes << 20))); fi

"${step[@]}" --nodes=1 --ntasks=1 --nodelist="$head" "${node[@]}" --head --port=$port --include-dashboard=false &
head_step=$!
until [ -e "$RAY_TMPDIR/ray/ray_current_cluster" ]; do
    kill -0 $head_step  # ends the job if the head could not start
    sleep 1
done
address=$(<"$RAY_TMPDIR/ray/ray_current_cluster")
if ((others = SLURM_JOB_NUM_NODES - 1)); then
    "${step[@]}" --nodes=$others --ntasks=$others --exclude="$head" "${node[@]}" --address="$address" &
fi

minesweep run "$@" cluster="$address" &
driver=$!
out_of_time=false
trap 'out_of_time=true; kill $driver' USR1
trap 'kill $driver' TERM

# A trapped signal ends `wait` early, while the driver is still writing its report.
while kill -0 $driver 2>/dev/null; do wait $driver || true; done
status=0
wait $driver || status=$?
if $out_of_time && ((status)); then scontrol requeue "$SLURM_JOB_ID"; fi
exit $status
