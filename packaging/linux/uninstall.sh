#!/bin/sh
# Remove what install.sh added. It asks before erasing your settings, and leaves system packages installed.
set -eu
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
DATA="${XDG_DATA_HOME:-$HOME/.local/share}"
PLACE="$DATA/shroudcam-app"
# shellcheck source=packaging/common.sh
. "$SOURCE/packaging/common.sh"

remove_app "${XDG_CONFIG_HOME:-$HOME/.config}/shroudcam" "${XDG_CACHE_HOME:-$HOME/.cache}/shroudcam"
rm -f "$DATA/applications/shroudcam.desktop" "$DATA/icons/hicolor/scalable/apps/shroudcam.svg"
if [ -e /etc/modules-load.d/shroudcam.conf ]; then
    echo "Removing the virtual camera needs your password. It goes at the next restart."
    sudo rm -f /etc/modprobe.d/zz-shroudcam.conf /etc/modules-load.d/shroudcam.conf
fi
echo "Shroudcam has been removed."
