# shellcheck shell=bash
# Python environments, for scripts/demo and scripts/test.

# make_venv DIR: with the first Python here that is 3.9 or newer and has venv. One that works is kept.
make_venv() {
    local python
    ! "$1/bin/python" -m pip --version >/dev/null 2>&1 || return 0
    # The system's comes first, since compute nodes and other users can run it too.
    for python in /usr/bin/python3 python3 python3.{13,12,11,10,9}; do
        if "$python" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 9))' 2>/dev/null; then
            "$python" -m venv --clear "$1"
            return
        fi
    done
    echo "Python 3.9 or newer with venv is needed: load its module, or install Debian's python3-venv" >&2
    return 1
}

# pip_install VENV ARGUMENT...: silent unless it fails.
pip_install() {
    local output
    output=$("$1/bin/python" -m pip install --disable-pip-version-check "${@:2}" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}
