#!/bin/sh
# Double-click to install Shroudcam for this user.
set -eu
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
PLACE="$HOME/Library/Application Support/shroudcam-app"
# shellcheck source=packaging/common.sh
. "$SOURCE/packaging/common.sh"

# Both checks come before anything is changed. hw.optional.arm64 is also 1 under Rosetta.
if [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" != 1 ]; then
    echo "Shroudcam needs a Mac with Apple silicon: LiteRT has no build for Intel Macs." >&2
    exit 1
fi
min_version=$(sed -n 's/.*LSMinimumSystemVersion.*<string>\([0-9]*\).*/\1/p' "$SOURCE/packaging/macos/Info.plist")
version=$(sw_vers -productVersion)
if [ "${version%%.*}" -lt "$min_version" ]; then
    echo "Shroudcam needs macOS $min_version or later, and this is $version." >&2
    exit 1
fi

install_app -macos-aarch64-none
# macOS grants the camera to an app, so Python runs inside one.
export SHROUDCAM_APP="$HOME/Applications/Shroudcam.app"
mkdir -p "$SHROUDCAM_APP/Contents/MacOS" "$SHROUDCAM_APP/Contents/Resources"
cp "$SOURCE/packaging/macos/Info.plist" "$SHROUDCAM_APP/Contents/"
"$PYTHON" "$SOURCE/packaging/make_icon.py" "$SHROUDCAM_APP/Contents/Resources/shroudcam.icns"
cat >"$SHROUDCAM_APP/Contents/MacOS/Shroudcam" <<'LAUNCHER'
#!/bin/sh
export SHROUDCAM_APP="$HOME/Applications/Shroudcam.app"
"$HOME/Library/Application Support/shroudcam-app/venv/bin/python" -m shroudcam "$@"
LAUNCHER
chmod +x "$SHROUDCAM_APP/Contents/MacOS/Shroudcam"
# Launch Services caches the architecture of an earlier install until the bundle is unregistered.
lsregister=/System/Library/Frameworks/CoreServices.framework/Frameworks/LaunchServices.framework/Support/lsregister
for flag in -u -f; do "$lsregister" "$flag" "$SHROUDCAM_APP" >/dev/null 2>&1 || true; done
offer_login no

if [ ! -d /Applications/OBS.app ]; then
    echo "Shroudcam sends its picture through OBS Studio's virtual camera. Install OBS 30 or later from"
    echo "obsproject.com, press Start Virtual Camera in it once, allow its extension, and quit it."
fi
echo "Done. Open Shroudcam from the Applications folder in your home folder."
