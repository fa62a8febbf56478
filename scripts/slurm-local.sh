#!/usr/bin/env bash
# Starts a one-node Slurm cluster on loopback, runs a command that can submit to it, waits until the queue is empty,
# and stops the cluster. With no command it runs your shell. It needs Debian's or Ubuntu's slurm-wlm and munge.
#
#     scripts/slurm-local.sh sh results/slurm.sh
#
# Its key, state and logs are in a temporary folder, and it leaves any installed cluster alone. It listens on the port
# SLURM_LOCAL_PORT (default 16817) and the next.
set -euo pipefail
PATH=$PATH:/usr/sbin

fail() {
    echo "slurm-local: $1" >&2
    exit 1
}

for program in munged slurmctld slurmd sbatch; do
    command -v "$program" >/dev/null || fail "$program is missing; install slurm-wlm and munge"
done
# Slurm binds to whatever the host's name stands for, and to nothing narrower.
host=$(hostname -s)
addresses=$(getent -s files ahostsv4 "$(hostname)") || fail "/etc/hosts does not name $(hostname)"
if grep -qv '^127\.' <<<"$addresses"; then
    fail "/etc/hosts gives $(hostname) an address that is not on loopback"
fi

port=${SLURM_LOCAL_PORT:-16817}
state=$(mktemp -d)
daemons=()
stop() {
    if ((${#daemons[@]} == 3)) && [[ -e $state/up ]]; then
        scancel --user="$(id -un)" || true
        within 100 is_idle || true
    fi
    if ((${#daemons[@]})); then
        kill "${daemons[@]}" 2>/dev/null || true
        wait "${daemons[@]}" || true
    fi
    rm -rf "$state"
}
trap stop EXIT

# Tries a command every tenth of a second, so many times.
within() {
    local tries=$1
    shift
    until "$@"; do
        ((--tries > 0)) || return 1
        sleep 0.1
    done
}
is_up() { [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; }
is_idle() { [[ -z $(squeue --noheader) ]]; }

mkdir "$state/controller" "$state/node"
(umask 077 && head -c 128 /dev/urandom >"$state/key")
export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=local
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$state/munge
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=local Nodes=ALL Default=YES
END

# Each has a session of its own, so that Ctrl-C leaves it for stop() to cancel the jobs with.
start() {
    setsid "$@" >>"$state/log" 2>&1 </dev/null &
    daemons+=($!)
}
# munged wants its socket open to all users, and --force lets it be ours alone.
start munged --foreground --force --socket="$state/munge" --key-file="$state/key" \
    --pid-file="$state/munge.pid" --seed-file="$state/munge.seed"
within 100 test -S "$state/munge" || fail "munged did not start: $(tail "$state/log")"
start slurmctld -D
start slurmd -D -N "$host"
within 200 is_up || fail "the node did not come up: $(tail "$state/log")"
touch "$state/up"

(($#)) || set -- "${SHELL:-bash}"
"$@"
until is_idle; do sleep 0.5; done
