# shellcheck shell=bash
# Runs in the login shell, which has the laptop on descriptors 8 and 9. It finds a Python, takes a copy of hpcinstall if
# there is none yet, and becomes that. link.py sets hpc_mark, hpc_copy and hpc_python_wanted above these lines.
# shellcheck disable=SC2154
set +aeu
hpc_copies=${XDG_CACHE_HOME-}
[[ $hpc_copies == /* ]] || hpc_copies=$HOME/.cache
hpc_copies+=/hpcinstall/copies

hpc_say() { printf '\n%s %s\n' "$hpc_mark" "${*//$'\n'/ }" >&9; }

# Sets hpc_python to the first of these programs that will do.
hpc_first_of() {
    local name
    for name; do
        hpc_python=$(type -P -- "$name") &&
            "$hpc_python" -I -S -c 'import sys, zlib; sys.exit(sys.version_info < (3, 9))' 2>/dev/null && return
    done
    return 1
}

# The module would count as the user's wish, so it stays loaded only if its Python cannot run without it.
hpc_from_module() {
    local found
    found=$(module load "$1" >/dev/null 2>&1 && hpc_first_of python3 python && echo "$hpc_python") || return
    hpc_first_of "$found" || { module load "$1" && hpc_first_of "$found"; }
}

hpc_python_modules() {
    local listed
    listed=$(module -t avail 2>&1 | sed 's/[( <].*//' | grep -v '/$' | sort -Vr)
    grep -iE '^([a-z]+[-/])?python[-0-9.]*(/|$)' <<<"$listed" | grep -vE '/(2\.|3\.[0-8]($|[^0-9]))' | head -5
    grep -iE '^(ana|mini)?(conda|forge|mamba)[a-z0-9]*(/|$)' <<<"$listed" | head -3
}

hpc_find_python() {
    local name
    if [[ $hpc_python_wanted ]]; then
        hpc_first_of "${hpc_python_wanted/#\~\//$HOME/}" || hpc_from_module "$hpc_python_wanted"
        return
    fi
    hpc_first_of python3 /usr/bin/python3 python3.{14,13,12,11,10,9} python && return
    { read -r name <"$hpc_copies/python-module"; } 2>/dev/null && hpc_from_module "$name" && return
    for name in $(hpc_python_modules); do
        if hpc_from_module "$name"; then
            mkdir -p "$hpc_copies" && echo "$name" >"$hpc_copies/python-module"
            return 0
        fi
    done
    return 1
}

if ! hpc_find_python; then
    hpc_say no-python "$(python3 --version 2>/dev/null)"
    exit
fi
if [[ ! -e $hpc_copies/$hpc_copy/__main__.py ]]; then
    hpc_say send-bundle
    hpc_reason=$("$hpc_python" -I -c '
import io, sys, zipfile
bundle, launcher = io.BytesIO(sys.stdin.buffer.read(int(sys.stdin.buffer.readline()))), {"__name__": ""}
exec(zipfile.ZipFile(bundle).read("__main__.py"), launcher)
launcher["unpack"](bundle, sys.argv[1])' "$hpc_copies/$hpc_copy" <&8 2>&1) || {
        if (($? == 3)); then hpc_say disk-full "$hpc_reason"; else hpc_say not-writable "$hpc_reason"; fi
        exit
    }
fi
touch "$hpc_copies/$hpc_copy" # so that `clean` sees that it is in use
exec "$hpc_python" -I -S -X utf8 "$hpc_copies/$hpc_copy" --serve <&8 >&9 8<&- 9>&-
