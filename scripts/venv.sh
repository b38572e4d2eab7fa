# Sourced by the other scripts. `use_venv NAME` brings .venv up to date with requirements/NAME.txt.

use_venv() {
    python="$root/.venv/bin/python"
    # Compared here, so that a start with nothing to do does not pay for a second interpreter.
    if [ -x "$python" ] &&
        { echo "$root"; cat "$root/requirements/$1.txt"; } | cmp -s - "$root/.venv/synced-$1"; then
        return
    fi
    for candidate in "$python" python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$candidate" "$root/scripts/sync_venv.py" "$root" "$1" </dev/null >&2 || exit
            return
        fi
    done
    echo "ReviewHub needs Python 3.11 or newer. Found: $(python3 -V 2>/dev/null || echo none)" >&2
    exit 1
}
