#!/bin/sh
# Double-click to remove Shroudcam. It asks before erasing your settings.
set -eu
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
PLACE="$HOME/Library/Application Support/shroudcam-app"
# shellcheck source=packaging/common.sh
. "$SOURCE/packaging/common.sh"

remove_app "$HOME/Library/Application Support/shroudcam" "$HOME/Library/Caches/shroudcam"
rm -rf "$HOME/Applications/Shroudcam.app"
echo "Shroudcam has been removed."
