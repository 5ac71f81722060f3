#!/bin/sh
# Install Shroudcam for this user: install.sh [--at-login] [--no-system]
# --no-system leaves out what needs sudo: Qt's libraries and the virtual camera.
set -eu
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
DATA="${XDG_DATA_HOME:-$HOME/.local/share}"
PLACE="$DATA/shroudcam-app"
# shellcheck source=packaging/common.sh
. "$SOURCE/packaging/common.sh"

at_login=no system=yes
for option in "$@"; do
    case "$option" in
        --at-login) at_login=yes ;;
        --no-system) system=no ;;
        *) echo "Usage: $0 [--at-login] [--no-system]" >&2 && exit 2 ;;
    esac
done

install_app
mkdir -p "$DATA/applications" "$DATA/icons/hicolor/scalable/apps"
cp "$SOURCE/packaging/shroudcam.svg" "$DATA/icons/hicolor/scalable/apps/"
cat >"$DATA/applications/shroudcam.desktop" <<ENTRY
[Desktop Entry]
Type=Application
Name=Shroudcam
Comment=A privacy filter between your webcam and the call
Exec="$PLACE/venv/bin/shroudcam"
Icon=shroudcam
Categories=AudioVideo;Video;
StartupWMClass=Shroudcam
ENTRY
offer_login "$at_login"

if [ "$system" = yes ]; then
    libraries=$(cd "$SOURCE" && "$PYTHON" -B -c 'from bootstrap import system; print(*system.missing_qt_libraries().values())')
    camera=$(modprobe -c 2>/dev/null || /sbin/modprobe -c)
    camera=$(printf '%s\n' "$camera" | "$PYTHON" "$SOURCE/packaging/linux/loopback_options.py")
    echo "The virtual camera is a kernel module, so setting it up needs your password."
    sudo sh "$SOURCE/packaging/linux/system.sh" "$camera" "$libraries"
fi
echo "Done. Open Shroudcam from your applications, or run $COMMAND"
