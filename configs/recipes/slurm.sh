#!/bin/sh
# Runs an experiment's jobs as a Slurm job array, waits for it, and gathers them:
#
#   slurm.sh OUT EXPERIMENT.json [--scene SCENE] [--set KEY=VALUE]...
#
# Every node must see this folder, OUT, the scene and the same splatloom. The array has up to TASKS
# tasks (100), each a stretch of the jobs. sbatch takes its options from SBATCH_PARTITION,
# SBATCH_EXCLUSIVE and so on. The same command again runs what is missing.
set -eu
out=${1:?usage: slurm.sh OUT EXPERIMENT.json [OPTION]...}
shift

if [ "${SPLATLOOM_JOBS:-}" ]; then
    first=$((SPLATLOOM_JOBS * SLURM_ARRAY_TASK_ID / SLURM_ARRAY_TASK_COUNT))
    end=$((SPLATLOOM_JOBS * (SLURM_ARRAY_TASK_ID + 1) / SLURM_ARRAY_TASK_COUNT))
    exec splatloom run "$@" --out "$out" --job "$first-$((end - 1))"
fi

jobs=$(splatloom run "$@" --list-jobs)
count=$(echo "$jobs" | wc -l)
tasks=$((count < ${TASKS:-100} ? count : ${TASKS:-100}))
# A job that fails is for `report` to tell.
SPLATLOOM_JOBS=$count sbatch --wait --job-name=splatloom --array="0-$((tasks - 1))" \
    "$0" "$out" "$@" >&2 || true
exec splatloom report "$out"
