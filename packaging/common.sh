# shellcheck shell=sh
# What Linux and macOS share. The caller sets SOURCE, the checkout, and PLACE, where the app lives.

PYTHON="$PLACE/venv/bin/python"
COMMAND="$HOME/.local/bin/shroudcam"

# Without a terminal to ask on, the answer is no.
agrees() {
    [ -t 0 ] || return 1
    printf '%s [y/N] ' "$1"
    read -r answer
    case "$answer" in [Yy]*) return 0 ;; *) return 1 ;; esac
}

# The optional argument is the platform suffix of uv's interpreter request.
install_app() {
    mkdir -p "$PLACE" "$(dirname "$COMMAND")"
    uv=$(command -v uv) || uv="$PLACE/uv/uv"
    if [ ! -x "$uv" ]; then
        echo "Fetching uv, which brings Python."
        curl --proto '=https' -LsSf -o "$PLACE/get-uv.sh" https://astral.sh/uv/install.sh
        UV_UNMANAGED_INSTALL="$PLACE/uv" sh "$PLACE/get-uv.sh"
        rm "$PLACE/get-uv.sh"
    fi
    echo "Installing Shroudcam in $PLACE. This takes a few minutes."
    request="cpython-$(tr -d '[:space:]' <"$SOURCE/.python-version")${1:-}"
    UV_PYTHON_INSTALL_DIR="$PLACE/python" "$uv" venv --no-project --clear --python "${UV_PYTHON:-$request}" "$PLACE/venv"
    "$uv" pip install --no-cache --python "$PYTHON" "$SOURCE"
    "$PYTHON" -P "$SOURCE/bootstrap/check_imports.py"
    ln -sf "$PLACE/venv/bin/shroudcam" "$COMMAND"
}

offer_login() {
    if [ "$1" = yes ] || agrees "Start Shroudcam at login, with the camera off?"; then
        "$COMMAND" autostart on
    fi
}

# Its arguments are the folders of the user's settings and models.
remove_app() {
    if "$PLACE/venv/bin/shroudcam" status >/dev/null 2>&1; then
        echo "Shroudcam is running. Quit it, and try again." >&2
        exit 1
    fi
    "$PLACE/venv/bin/shroudcam" autostart off >/dev/null 2>&1 || true
    [ "$(readlink "$COMMAND" || true)" != "$PLACE/venv/bin/shroudcam" ] || rm "$COMMAND"
    rm -rf "$PLACE"
    if agrees "Also erase your profiles, what you taught, and the models?"; then
        rm -rf "$@"
    else
        printf 'Kept: %s\n' "$@"
    fi
}
