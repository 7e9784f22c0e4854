# shellcheck shell=bash
# Hosts, which are namespaces, and the daemons that run on them.

# Process 1 of a host: mount its view of the files, then stay to reap orphans.
host_init() {
    local host=$1 top
    echo "$host" >/proc/sys/kernel/hostname
    for top in etc usr; do
        mount -t overlay overlay -o "lowerdir=$DIR/layer/$host/$top:$DIR/layer/all/$top:/$top" "/$top"
    done
    mount -t tmpfs -o mode=1777 tmpfs "$DIR/node-local"
    if [[ $host != login ]]; then
        mount -t tmpfs -o ro,mode=755 tmpfs "$DIR/login-only"
        mount -t tmpfs -o ro,mode=755 tmpfs /sys/fs/cgroup # slurmd must not reach the machine's
    fi
    : >"$DIR/run/$host.ready"
    while :; do sleep infinity & wait; done
}

# When a live process started, in clock ticks: with its id, this tells it from a later one.
start_time() {
    local stat fields
    { stat=$(<"/proc/$1/stat"); } 2>/dev/null || return 1
    read -ra fields <<<"${stat##*) }"
    [[ ${fields[0]} != Z ]] && echo "${fields[19]}"
}

# Print the id of a host's process 1, as the machine sees it; fail if the host is not running.
host_pid() {
    local pid started
    [[ -r $DIR/run/$1.host ]] && read -r pid started <"$DIR/run/$1.host" &&
        [[ $(start_time "$pid") == "$started" ]] && echo "$pid"
}

host_is_down() { ! host_pid "$1"; }

boot_host() {
    local parent pid
    setsid env -i PATH="$PATH" DIR="$DIR" unshare --mount --uts --pid --fork --mount-proc \
        bash -ec "$(declare -f host_init); host_init $1" </dev/null >"$DIR/log/$1.init.log" 2>&1 &
    parent=$!
    disown
    wait_for "host $1" test -e "$DIR/run/$1.ready"
    read -r pid _ <"/proc/$parent/task/$parent/children" || [[ $pid ]]
    echo "$pid $(start_time "$pid")" >"$DIR/run/$1.host"
}

# on HOST CMD...: run CMD as root on that host, with a clean environment.
on() {
    local pid
    pid=$(host_pid "$1") || die "$1 is not running in $DIR"
    shift
    nsenter --target "$pid" --mount --uts --pid \
        env -i PATH="$SYSTEM_PATH:/usr/sbin" SLURM_CONF="$SLURM_CONF" "$@"
}

# The host that a daemon runs on.
host_of() {
    case $1 in
        munged | sshd | slurmctld | slurmdbd | mariadbd) echo login ;;
        *) [[ " ${NODES[*]} " == *" $1 "* ]] || die "no daemon called $1"; echo "$1" ;;
    esac
}

start_daemon() {
    local host command
    host=$(host_of "$1")
    case $1 in
        munged) # --force: DIR may lie below a directory that munged finds too open
            command=(munged --force --socket="$DIR/run/munge.sock" --key-file="$DIR/etc/munge.key"
                --pid-file="$DIR/run/munged.pid" --log-file="$DIR/log/munged.log"
                --seed-file="$DIR/run/munged.seed") ;;
        sshd) command=(/usr/sbin/sshd -f "$DIR/ssh/sshd_config" -E "$DIR/log/sshd.log") ;;
        slurmctld) command=(slurmctld) ;;
        slurmdbd) command=(MYSQL_UNIX_PORT="$DIR/spool/db/socket" slurmdbd) ;;
        mariadbd)
            command=(setsid --fork mariadbd --no-defaults --user=root --datadir="$DIR/spool/db"
                --socket="$DIR/spool/db/socket" --pid-file="$DIR/run/mariadbd.pid"
                --skip-networking --skip-grant-tables --innodb-flush-log-at-trx-commit=0) ;;
        *) command=(slurmd -N "$1") ;;
    esac
    on "$host" "${command[@]}" </dev/null >>"$DIR/log/$1.start.log" 2>&1 ||
        die "$1 did not start: $(tail -n 3 "$DIR/log/$1.start.log")"
}

# A daemon's pid file holds its id inside its host, so the signal is sent from there.
stop_daemon() {
    local host signal=${2:-TERM} pid
    host=$(host_of "$1")
    [[ -s $DIR/run/$1.pid ]] || die "$1 is not running"
    pid=$(<"$DIR/run/$1.pid")
    on "$host" bash -c "kill -s ${signal@Q} $pid"
    [[ $signal != TERM && $signal != KILL ]] || wait_for "$1 to end" on "$host" test ! -e "/proc/$pid"
}

listening() { [[ $(ss -Hltn "sport = :$1") ]]; }

all_nodes_idle() { [[ $(on login sinfo -hN -o '%N %t' | sort -u | grep -c ' idle$') == "${#NODES[@]}" ]]; }

start_accounting() {
    mkdir -m 700 "$DIR/spool/db" # only root can reach the socket, so no accounts are needed
    start_daemon mariadbd
    wait_for mariadbd test -S "$DIR/spool/db/socket"
    start_daemon slurmdbd
    wait_for slurmdbd listening $((PORT + 2))
}
