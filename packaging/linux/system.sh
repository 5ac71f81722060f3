#!/bin/sh
# The part of install.sh that runs as root: system.sh MODULE_OPTIONS DEBIAN_LIBRARIES
set -eu

if [ -n "$2" ] && command -v apt-get >/dev/null; then
    apt-get update || true
    # shellcheck disable=SC2086 # a list of packages
    apt-get install -y --no-install-recommends $2
elif [ -n "$2" ]; then
    echo "If the window does not open, install your system's equivalent of: $2"
fi

if ! modinfo v4l2loopback >/dev/null 2>&1; then
    if command -v apt-get >/dev/null; then
        apt-get update || true
        apt-get install -y v4l2loopback-dkms "linux-headers-$(uname -r)"
    elif command -v dnf >/dev/null; then
        dnf install -y akmod-v4l2loopback || { echo "That package is in RPM Fusion. Enable it first." && exit 1; }
    elif command -v pacman >/dev/null; then
        pacman -S --needed v4l2loopback-dkms linux-headers
    elif command -v zypper >/dev/null; then
        zypper install -y v4l2loopback-kmp-default
    else
        echo "Install your distribution's v4l2loopback package, and run this again." >&2
        exit 1
    fi
fi

# The name sorts last, and the last value of an option counts. Other programs' files stay as they are.
if [ -n "$1" ]; then
    printf '%s\n' "$1" >/etc/modprobe.d/zz-shroudcam.conf
fi
echo v4l2loopback >/etc/modules-load.d/shroudcam.conf
if grep -qs Shroudcam /sys/devices/virtual/video4linux/*/name; then
    exit 0
elif [ -d /sys/module/v4l2loopback ] && ! modprobe -r v4l2loopback 2>/dev/null; then
    echo "Another program is using a virtual camera. Shroudcam's will appear after a restart."
elif ! modprobe v4l2loopback; then
    echo "Restart the computer. With Secure Boot, choose Enroll MOK if it asks."
fi
