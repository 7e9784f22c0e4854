# ---- Wrappers. The build finds them in place of cmake and ld.

# wrap PROGRAM FUNCTION VARIABLE...: write the function as a program, with these variables as they are now.
wrap() {
    { echo '#!/bin/bash'; declare -p "${@:3}"; declare -f "$2"; echo "$2"' "$@"'; } >"$job_work/bin/.$1"
    chmod +x "$job_work/bin/.$1"
    mv -f "$job_work/bin/.$1" "$job_work/bin/$1"
}

# The planned CMake. A configure gets the plan's -D values, and is audited. Where it found another copy of a planned
# library, or none, the audit presets the right one, and it runs again, at most twice.
audited_cmake() {
    local argument given=() attempt status builds build answer
    for argument; do
        case $argument in
            --build | --install | --workflow | --find-package | --help* | --system-information | --list-presets* | \
                --version* | -version | -E | -P | -N) HPCINSTALL_IN_CMAKE=yes ;;
        esac
        [[ $argument == -DCMAKE_TOOLCHAIN_FILE*= ]] || given+=("$argument") # an empty one would only switch ours off
    done
    # A nested build has settings of its own.
    [[ $# -gt 0 && -z ${HPCINSTALL_IN_CMAKE-} ]] || HPCINSTALL_IN_CMAKE=yes exec "$job_cmake" "$@"
    builds=$(mktemp "$job_work/configured.XXXXXX") || exit
    for attempt in 1 2 3; do
        HPCINSTALL_IN_CMAKE=yes HPCINSTALL_BUILDS=$builds "$job_cmake" "${job_defaults[@]}" "${given[@]}" "${job_defines[@]}" \
            ${job_can_trace:+--trace-expand --trace-format=json-v1 "--trace-redirect=$builds.trace"}
        status=$?
        answer=$("$job_python" -I "$job_plan/steps.pyz" audit "$builds" "$attempt" "$status" "${job_audit[@]}")
        [[ $answer == configure_again* ]] || break
        echo '== hpcinstall configures again'
    done
    read -r build <"$builds"
    rm -f "$builds" "$builds.trace"
    if [[ $answer != *succeeded ]]; then
        printf 'stage audit\n%s\n' "$answer" >"$job_work/audit-verdict"
        exit 1
    elif [[ $job_stops && $status == 0 ]]; then
        printf 'stage audit\nstate configured\n' >"$job_work/audit-verdict"
        # A package's build may remove its build directory when it ends.
        [[ $build != /* || $build == "$job_work"/* ]] || { rm -rf "$job_work/build-copy" && cp -r "$build" "$job_work/build-copy"; }
        echo 'hpcinstall stops the build here, for --until configure' >&2
        exit 1
    fi
    exit "$status"
}

# The linker. -lNAME also finds a lone libNAME.so.1 outside the system's folders, as a module or a wheel may have it.
planned_ld() {
    local argument folder file versioned folders=() given=()
    for argument in "${job_ld_first[@]}" "$@"; do [[ $argument != -L?* ]] || folders+=("${argument#-L}"); done
    for argument; do
        versioned=''
        for folder in "${folders[@]}"; do
            [[ $argument == -l?* ]] || break
            file=$folder/lib${argument#-l}
            [[ ! -e $file.so && ! -e $file.a ]] || { versioned='' && break; }
            [[ $folder != /usr/lib* && $folder != /lib* ]] || continue
            for file in "$file".so.[0-9]*; do [[ $versioned || ! -e $file ]] || versioned=$file; done
        done
        given+=("${versioned:-$argument}")
    done
    # The room in the RPATH is later filled with the way to the project's own libraries.
    exec "$job_ld" "${job_ld_first[@]}" "${given[@]}" "-rpath=$job_room" --disable-new-dtags
}
