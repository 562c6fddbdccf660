#!/bin/sh
# Runs an experiment's jobs through GNU parallel, and gathers them:
#
#   parallel.sh OUT EXPERIMENT.json [--scene SCENE] [--set KEY=VALUE]...
#
# Jobs that share a machine disturb each other's times, but not their counters. GNU parallel takes
# its options from PARALLEL, such as PARALLEL=-j4. The same command again runs what is missing.
set -eu
out=${1:?usage: parallel.sh OUT EXPERIMENT.json [OPTION]...}
shift

jobs=$(splatloom run "$@" --list-jobs)
# The usual {} is also JSON. A job that fails is for `report` to tell.
echo "$jobs" | parallel --quote -I @JOB@ splatloom run "$@" --out "$out" --job @JOB@ || true
exec splatloom report "$out"
