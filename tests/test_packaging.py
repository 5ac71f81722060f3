"""The installers, with a stub for uv that hands over the test's own environment."""

import os
import plistlib
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from bootstrap.environment import read_python_version
from bootstrap.platforms import MIN_MACOS_VERSION

PACKAGING = Path(__file__).parents[1] / "packaging"
options_with_ours = runpy.run_path(str(PACKAGING / "linux" / "loopback_options.py"))["options_with_ours"]

_UV = """#!/bin/sh
[ "$1" = venv ] || exit 0
echo "$@" >"$TMPDIR/uv-arguments"
for place; do :; done
mkdir -p "$place/bin"
printf '#!/bin/sh\\nexec "{python}" "$@"\\n' >"$place/bin/python"
printf '#!/bin/sh\\nexec "{python}" -m shroudcam "$@"\\n' >"$place/bin/shroudcam"
chmod +x "$place"/bin/*
"""


def create_stub_environment(stub_directory, home, arm64_flag="1", macos_version="15.0"):
    scripts = {
        "uv": _UV.format(python=sys.executable),
        "sysctl": f"#!/bin/sh\necho {arm64_flag}",
        "sw_vers": f"#!/bin/sh\necho {macos_version}",
    }
    for name, script in scripts.items():
        (stub_directory / name).write_text(script)
        (stub_directory / name).chmod(0o755)
    return {"HOME": str(home), "PATH": f"{stub_directory}:{os.defpath}", "TMPDIR": str(stub_directory)}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", 'devices=2 video_nr=-1,42 exclusive_caps=1,1 card_label="OBS Virtual Camera,Shroudcam"'),
        (
            "options snd index=1\noptions v4l2loopback video_nr=50 card_label='My cam' exclusive_caps=1",
            'devices=2 video_nr=50,51 exclusive_caps=1,1 card_label="My cam,Shroudcam"',
        ),
        (
            'options v4l2loopback devices=2\noptions v4l2loopback card_label="A","B c" max_buffers=4',
            'devices=3 video_nr=-1,-1,42 exclusive_caps=0,0,1 card_label="A,B c,Shroudcam"',
        ),
    ],
)
def test_our_device_is_added_once_beside_the_others(before, after):
    assert options_with_ours(before) == f"options v4l2loopback {after}"
    assert options_with_ours(f"{before}\n{options_with_ours(before)}") == ""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, the workflow runs the real installers")
@pytest.mark.skipif(
    Path("/etc/modules-load.d/shroudcam.conf").exists(), reason="it would remove the real device"
)
@pytest.mark.parametrize(
    ("install", "uninstall", "added"),
    [
        (
            ["linux/install.sh", "--no-system", "--at-login"],
            "linux/uninstall.sh",
            [".local/share/applications/shroudcam.desktop", ".config/autostart/shroudcam.desktop"],
        ),
        (
            ["macos/install.command"],
            "macos/uninstall.command",
            ["Applications/Shroudcam.app/Contents/Resources/shroudcam.icns"],
        ),
    ],
    ids=["Linux", "macOS"],
)
def test_uninstalling_leaves_only_the_users_settings(tmp_path, install, uninstall, added):
    home, settings = tmp_path / "my home", tmp_path / "my home/.config/shroudcam/settings.toml"
    settings.parent.mkdir(parents=True)
    settings.touch()
    environment = create_stub_environment(tmp_path, home)

    def run(script, *options):
        subprocess.run([PACKAGING / script, *options], env=environment, stdin=subprocess.DEVNULL, check=True)

    run(*install)
    assert all((home / path).exists() for path in (*added, ".local/bin/shroudcam"))
    assert f"--python cpython-{read_python_version()}" in (tmp_path / "uv-arguments").read_text()
    run(uninstall)
    assert [path for path in home.rglob("*") if not path.is_dir()] == [settings]


@pytest.mark.skipif(sys.platform == "win32", reason="it is a shell script")
@pytest.mark.parametrize(
    ("arm64_flag", "version", "expected"),
    [("0", "15.1", "Apple silicon"), ("1", "14.7.1", "macOS 15 or later")],
)
def test_macos_installer_on_an_unsupported_mac_changes_nothing(tmp_path, arm64_flag, version, expected):
    environment = create_stub_environment(tmp_path, tmp_path / "home", arm64_flag, version)
    result = subprocess.run(
        [PACKAGING / "macos/install.command"], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 1 and expected in result.stderr
    assert not (tmp_path / "home").exists()


def test_macos_bundle_starts_natively_on_the_supported_versions():
    info = plistlib.loads((PACKAGING / "macos/Info.plist").read_bytes())
    assert (info["LSArchitecturePriority"], info["LSRequiresNativeExecution"]) == (["arm64"], True)
    assert info["LSMinimumSystemVersion"] == f"{MIN_MACOS_VERSION}.0"
