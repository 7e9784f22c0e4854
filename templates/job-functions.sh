# ---- Helpers. The work itself starts at "The job", below.

json_string() {
    local text=${1//\\/\\\\}
    text=${text//\"/\\\"}
    text=${text//$'\n'/\\n}
    printf '"%s"' "${text//[[:cntrl:]]/ }"
}

# write_state FILE STATE: bash writes it, so that there is a result also where no Python runs.
write_state() {
    local IFS=, archs=${job_archs:+\"${job_archs//,/\",\"}\"}
    printf '{"format": 1, "state": "%s", "stage": "%s", "job_id": %s, "node": %s, "pid": %s,
 "log_start": %s, "gpu": %s, "gpu_archs": [%s], "prefix": %s, "modulefile": %s,
 "checks": [%s], "findings": [%s]}\n' \
        "$2" "$job_stage" "$job_id_json" "$(json_string "$job_node")" $$ "$job_log_start" "$job_gpu_json" \
        "$archs" "$job_prefix_json" "$job_modulefile_json" "${job_checks[*]-}" "${job_findings[*]-}" \
        >"$job_plan/.$1.$$" && mv -f "$job_plan/.$1.$$" "$job_plan/$1"
}

begin() {
    job_stage=$1
    echo "== hpcinstall: $job_stage"
    write_state progress.json running
}

# add_error ID MESSAGE FIX
add_error() {
    printf 'error: %s [%s]\n  fix: %s\n' "$2" "$1" "$3"
    job_findings+=("{\"id\": \"$1\", \"severity\": \"error\", \"message\": $(json_string "$2"), \"fix\": $(json_string "$3")}")
}

fail() {
    add_error "$@"
    exit 1
}

# Runs on every way out but SIGKILL.
finish() {
    set +e
    trap '' "${job_signals[@]}"
    if [[ $job_state == failed && ${job_findings[*]-} != *'"severity": "error"'* ]]; then
        add_error build-failed "the job stopped in its $job_stage stage" "read $job_plan/build.log"
    fi
    [[ -z $job_undo || $job_state == installed ]] || step "$job_undo" "$job_prefix"
    [[ -z ${job_locks[*]-} ]] || { kill "${job_lock_keepers[@]}"; rm -rf "${job_locks[@]}"; } 2>/dev/null
    echo "== hpcinstall ended: $job_state"
    write_state result.json "$job_state" && rm -f "$job_plan/progress.json"
    [[ $job_state == installed || $job_state == configured ]] || exit 1
    exit 0
}

on_signal() {
    trap '' "${job_signals[@]}"
    kill -TERM -- -$$ 2>/dev/null || true # the build's own processes
    # Slurm sends the same signal for both, but it writes the reason to the log first.
    if [[ $job_id ]] && grep -aq "JOB $job_id ON .* DUE TO TIME LIMIT" "$job_plan/build.log"; then
        fail time-limit "the job reached its time limit in the $job_stage stage" \
            "plan again with a longer -t; the build goes on from where it stopped"
    fi
    [[ $job_state != failed ]] || job_state=cancelled
    exit 1
}

# Takes in a step's answer, which is lines of "KEY VALUE".
listen() {
    local key value status=1
    while read -r key value; do
        case $key in
            finding) job_findings+=("$value") ;;
            check) job_checks+=("$value") ;;
            modulefile) job_modulefile_json=$value ;;
            gpu) job_gpu_json=$value ;;
            gpu_archs) job_archs=$value ;;
            environment) export "${value?}" ;;
            argument) job_arguments+=("$value") ;;
            is_fresh) job_is_fresh=$value ;;
            stage) job_stage=$value ;;
            state) job_state=$value ;;
            succeeded) status=0 ;;
        esac
    done
    return "$status"
}

# step NAME ARGUMENT...: one of hpcinstall's own steps.
step() { listen < <("$job_python" -I "$job_plan/steps.pyz" "$@"); }

# attempt COMMAND...: in the background, since bash holds a signal back until a foreground command ends.
attempt() {
    local status=0
    echo "+ $*"
    job_offset=$(wc -c <"$job_plan/build.log")
    "$@" &
    wait $! || status=$?
    # The audit's word counts, whatever the project made of its CMake's failing.
    [[ ! -s $job_work/audit-verdict ]] || { listen <"$job_work/audit-verdict" || exit 1; }
    return "$status"
}

give_up() {
    step explain "$job_stage" "$job_plan/build.log" "$job_offset" ${job_packages[@]+"${job_packages[@]}"} || true
    exit 1
}

run() { attempt "$@" || give_up; }

is_loaded() { [[ :${LOADEDMODULES-}: == *":$1:"* ]]; }

# require_modules NAME...: leave just these loaded. `module load` can exit 0 and load nothing, a module may
# load a default that the user had swapped out, and a swap can leave an order that loads only at a second try.
require_modules() {
    local name loaded IFS=:
    for loaded in ${LOADEDMODULES-}; do
        [[ :$*: == *":$loaded:"* ]] || MODULES_AUTO_HANDLING=0 module --force unload "$loaded"
    done
    unset IFS
    for name; do is_loaded "$name" || MODULES_AUTO_HANDLING=0 module load "$name"; done
    for name; do
        is_loaded "$name" || fail module-missing "the module $name did not load on $job_node" \
            "read why in $job_plan/build.log; then load a module that this node has, and plan again"
    done
}

# set_path NAME PATH: the planned entries in their order, then any that only this node's modules added.
set_path() {
    local entry path=$2 IFS=:
    for entry in ${!1-}; do [[ -z $entry || :$path: == *":$entry:"* ]] || path+=${path:+:}$entry; done
    export "$1=$path"
}

choose_python() {
    for job_python; do
        "$job_python" -I "$job_plan/steps.pyz" --help >/dev/null 2>&1 && return
    done
    fail missing-on-node "no Python 3.9 or newer runs on $job_node; tried: $*" \
        "plan again with a Python module loaded, or set \`python\` in a --site file"
}

# take_turns LOCK: with any other job that wants it. The lock stays fresh for as long as this script lives.
take_turns() {
    step lock "$1" "$job_node" $$
    (while kill -0 $$ && touch -c "$1"; do sleep 5; done) >/dev/null 2>&1 &
    job_locks+=("$1") job_lock_keepers+=($!)
}

# Beside the prefix where that is allowed, since a --command may empty it.
lock_prefix() {
    local real
    mkdir -p "${job_prefix%/*}/"
    real=$(realpath -m -- "$job_prefix")
    if [[ -w ${real%/*}/ ]]; then
        take_turns "${real%/*}/.${real##*/}.hpcinstall-lock"
    else
        take_turns "$real/.hpcinstall-lock"
    fi
}
