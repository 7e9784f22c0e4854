# ---- Helpers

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
            native) job_native=$value ;;
            stage) job_stage=$value ;;
            state) job_state=$value ;;
            succeeded) status=0 ;;
        esac
    done
    return "$status"
}

# step NAME ARGUMENT...: one of hpcinstall's own steps.
step() { listen < <(answer_of "$@"); }
answer_of() { ARCHSPEC_CPU_DIR=$job_plan "$job_python" -I "$job_plan/steps.pyz" "$@"; }

# start_step NAME ARGUMENT...: it runs beside the build, and has its say at finish_step.
start_step() {
    answer_of "$@" >"$job_work/early-answer" 2>"$job_work/early-log" &
    job_early_step=$!
}

finish_step() {
    wait "$job_early_step" || true
    cat "$job_work/early-log"
    listen <"$job_work/early-answer"
}

# attempt COMMAND...: in the background, since bash holds a signal back until a foreground command ends.
attempt() {
    local status=0
    echo "+ $*"
    job_offset=$(wc -c <"$job_plan/build.log")
    printf -v job_last_command '%q ' "$@"
    save_environment
    "$@" &
    job_child=$!
    wait $job_child || status=$?
    job_status=$status
    # The audit's word counts, whatever the project made of its CMake's failing.
    [[ ! -s $job_work/audit-verdict ]] || { listen <"$job_work/audit-verdict" || exit 1; }
    return "$status"
}

give_up() {
    # Nothing but the kernel's OOM killer ends a command so, and it leaves no word.
    ((job_status != 137)) || fail out-of-memory "a command of the $job_stage stage was killed" "$job_for_more_memory"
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

# share_cpus MEGABYTES: as many compilers at once as there are CPUs and memory for, in each build system's spelling.
share_cpus() {
    local cpus=$job_cpus
    ((job_memory == 0 || job_memory / $1 >= job_cpus)) || job_cpus=$((job_memory < $1 ? 1 : job_memory / $1))
    ((cpus == job_cpus)) || echo "running $job_cpus compiler(s) at once on $cpus CPUs, for there are $job_memory MB and each may take $1"
    export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$job_cpus} MAX_JOBS=${MAX_JOBS:-$job_cpus}
    export NPY_NUM_BUILD_JOBS=${NPY_NUM_BUILD_JOBS:-$job_cpus} CARGO_BUILD_JOBS=${CARGO_BUILD_JOBS:-$job_cpus}
    export OMP_NUM_THREADS=${OMP_NUM_THREADS:-$job_cpus} # nproc obeys it
    export NVCC_THREADS=${NVCC_THREADS:-1}               # each thread takes the memory of a whole nvcc
}

# use_scratch DIRECTORY VARIABLE...: the variables are those that its name was made from.
use_scratch() {
    local name folder=$1
    for name in "${@:2}"; do [[ ${!name-} ]] || folder=''; done
    if [[ $folder ]] && mkdir -p "$folder" && folder=$(mktemp -d "$folder/hpcinstall.XXXXXX"); then
        export TMPDIR=$folder
        job_work=$folder
    else
        echo "$job_node has no scratch directory $1, so the build is in $job_kept"
    fi
}

enter_work_directory() {
    mkdir -p "$job_kept" "$job_work/bin"
    cd "$job_work" || exit
    take_turns "$job_kept/lock"
    echo "$job_plan" >"$job_kept/plan-dir" # for `hpcinstall clean`
}

# take_turns LOCK: with any other job that wants it. The lock stays fresh for as long as this run is the latest.
take_turns() {
    step lock "$1" "$job_node" $$
    (while kill -0 $$ && touch -c "$1"; do ! is_replaced || kill -TERM $$; sleep 2; done) >/dev/null 2>&1 &
    job_locks+=("$1") job_lock_keepers+=($!)
}

holds() { [[ $(cat "$1/holder" 2>/dev/null) == "$job_node $$" ]]; }

# A lock may have been taken from a run that stood still for too long.
let_go() {
    local lock
    [[ -z $job_undo || $job_state == installed ]] || ! holds "${job_locks[-1]}" || step "$job_undo" "$job_prefix"
    [[ -z ${job_locks[*]-} ]] || kill "${job_lock_keepers[@]}" 2>/dev/null
    for lock in ${job_locks[@]+"${job_locks[@]}"}; do ! holds "$lock" || rm -rf "$lock"; done
    [[ $job_work == "$job_kept" ]] || rm -rf "$job_work"
}

# hand_over SBATCH: submit the check job, which starts when this one has ended.
hand_over() {
    local said
    printf '%s\n' "# $job_plan" "$job_handed_over" "job_log_start=$job_log_start" >"$job_kept/handed-over"
    said=$(env -i PATH="$PATH" HOME="$HOME" ${SLURM_CONF:+"SLURM_CONF=$SLURM_CONF"} "$1" --parsable \
        --chdir=/ ${job_id:+"--dependency=afterany:$job_id"} "$job_plan/check.sbatch" 2>&1) || true
    [[ $said =~ (^|$'\n')([0-9]+)(;[^[:space:]]*)?($|$'\n') ]] ||
        fail submit-refused "all is built, but $job_node could not submit the check job"$'\n'"$said" \
            "sbatch $(printf %q "$job_plan/check.sbatch")"
    echo "job ${BASH_REMATCH[2]} checks and installs it"
    job_id_json=\"${BASH_REMATCH[2]}\" job_state=pending job_exit=0 job_checks=()
}

take_over() {
    enter_work_directory
    [[ $(head -n 1 "$job_kept/handed-over" 2>/dev/null) == "# $job_plan" ]] ||
        fail job-lost "what was built has been removed, or replaced by another plan's build" "submit the plan again"
    local since_then=(${job_findings[@]+"${job_findings[@]}"})
    eval "$(sed 's/^declare /declare -g /' "$job_kept/handed-over")"
    job_findings+=(${since_then[@]+"${since_then[@]}"})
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
