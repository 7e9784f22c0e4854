# ---- The verdict. The work itself starts at "The job", below.

json_string() {
    local text=${1//\\/\\\\}
    text=${text//\"/\\\"}
    text=${text//$'\n'/\\n}
    printf '"%s"' "${text//[[:cntrl:]]/ }"
}

# A requeued job's first run may live on, on a node that Slurm has given up. Only the latest run speaks for a plan.
claim_plan() {
    job_run="$job_node $$ $job_id.${SLURM_RESTART_COUNT-0}"
    echo "$job_run" >"$job_plan/.latest-run"
    rm -f "$job_plan/result.json"
    [[ -s $job_plan/.reserve ]] || head -c 65536 /dev/urandom >"$job_plan/.reserve" # freed for the result
    write_state progress.json running
}

is_replaced() {
    local run
    read -r run 2>/dev/null <"$job_plan/.latest-run" && [[ $run != "${job_run-}" ]]
}

# write_state FILE STATE: bash writes it, so that there is a result also where no Python runs.
write_state() {
    local IFS=, archs=${job_archs:+\"${job_archs//,/\",\"}\"}
    printf '{"format": 1, "state": "%s", "stage": "%s", "part": "%s", "job_id": %s, "node": %s, "pid": %s,
 "log_start": %s, "gpu": %s, "gpu_archs": [%s], "prefix": %s, "modulefile": %s,
 "checks": [%s], "findings": [%s]}\n' \
        "$2" "$job_stage" "$job_part" "$job_id_json" "$(json_string "$job_node")" $$ "$job_log_start" "$job_gpu_json" \
        "$archs" "$job_prefix_json" "$job_modulefile_json" "${job_checks[*]-}" "${job_findings[*]-}" \
        >"$job_plan/.$1.$$" && mv -f "$job_plan/.$1.$$" "$job_plan/$1"
}

begin() {
    ! is_replaced || exit 1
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

# On a full disk the log may have lost the very lines that say so.
blame_full_disk() {
    local folder said others=(${job_findings[@]+"${job_findings[@]}"})
    for folder in "$job_plan" "$job_work" ''; do
        [[ $folder && ${others[*]-} != *'"id": "disk-full"'* ]] || return 0
        said=$(LC_ALL=C head -c 1048576 /dev/urandom 2>&1 >"$folder/.room.$$")
        rm -f "$folder/.room.$$"
        [[ $said != *'No space left'* && $said != *'quota exceeded'* ]] || break
    done
    rm -f "$job_plan/.reserve"
    job_findings=()
    add_error disk-full "there is no room left in $folder" "free some space or quota there, and submit the plan again"
    job_findings+=(${others[@]+"${others[@]}"})
}

# Runs on every way out but SIGKILL. A pending job goes on in another run, or in its check job.
finish() {
    set +e
    trap '' "${job_signals[@]}"
    if is_replaced; then
        let_go
        echo "the run on $job_node has stopped, since another has taken its place"
        exit 1
    fi
    [[ $job_state != failed ]] || blame_full_disk
    rm -f "$job_plan/.reserve"
    if [[ $job_state == failed && ${job_findings[*]-} != *'"severity": "error"'* ]]; then
        add_error build-failed "the job stopped in its $job_stage stage" "read $job_plan/build.log"
    fi
    let_go
    if [[ $job_state == pending ]]; then
        write_state progress.json pending
        exit "$job_exit"
    fi
    echo "== hpcinstall ended: $job_state"
    write_state result.json "$job_state" && rm -f "$job_plan/progress.json"
    save_environment
    [[ $job_state == installed || $job_state == configured ]] || exit 1
    exit 0
}

# Slurm sends USR1 shortly before the time limit. Any other end is a TERM, whose reason it writes to the log first.
on_signal() {
    local reason='' tries=20
    trap '' "${job_signals[@]}"
    kill -TERM -- -$$ 2>/dev/null || true # the build's own processes
    while ((tries--)) && kill -0 "${job_child-}" 2>/dev/null; do sleep 0.05; done
    [[ $job_state == failed ]] || exit 1
    [[ -z $job_id ]] || reason=$(tail -c +$((job_log_start + 1)) "$job_plan/build.log" | grep -a "JOB $job_id ON $job_node " || true)
    # A site may have the same signal sent before a preemption.
    if [[ $job_id && $1 == USR1 ]]; then
        reason='TIME LIMIT'
        if [[ $(timeout 3 "$job_squeue" --noheader --jobs="$job_id" --Format=PreemptTime 2>/dev/null) == [0-9]* ]]; then
            reason="JOB $job_id ON $job_node ends for a PREEMPTION"
            echo "$reason" # in Slurm's words, for `status`
        fi
    fi
    if [[ $reason == *'TIME LIMIT'* ]]; then
        fail time-limit "the job reached its time limit in the $job_stage stage; what it has built is kept" "$job_for_more_time"
    fi
    case $reason in
        *'JOB REQUEUE'* | *PREEMPTION* | *'NODE FAILURE'*) job_state=pending job_exit=1 ;;
        *) job_state=cancelled ;;
    esac
    exit 1
}

set_traps() {
    trap finish EXIT
    trap 'on_signal TERM' "${job_signals[@]}"
    trap 'on_signal USR1' USR1
}

# For `hpcinstall shell`. What describes this job, or looks like a secret, is left out.
save_environment() {
    local name
    {
        for name in $(compgen -e); do
            [[ ${name^^} =~ ^(SLURM.*|.*_VISIBLE_DEVICES|TMPDIR|(OLD)?PWD|SHLVL|_)$ || ${!name} == *://*@* ]] ||
                [[ ${name^^} =~ TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|_KEY|APIKEY|AUTH|_(PASS|PWD?|PAT)$ ]] ||
                [[ ${!name,,} =~ (token|passw(or)?d|secret|api.?key)= ]] ||
                printf 'export %s=%q\n' "$name" "${!name}"
        done
        declare -f module || true
        printf 'cd %q 2>/dev/null || cd %q\n' "${job_shell_dir:-$PWD}" "$job_plan"
        [[ -z ${job_last_command-} ]] || printf 'hpcinstall_command=%q\n' "$job_last_command"
    } >"$job_plan/environment.sh" || true
}
