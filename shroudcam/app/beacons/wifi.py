"""Ask the system's own tool for the name of the Wi-Fi network in use."""

import re
import sys
from collections.abc import Callable

from shroudcam.app.system import run_tool
from shroudcam.values import ShroudcamError

ASK_EVERY_S = 4.0
_TIMEOUT_S = 3.0
_UNTRANSLATED = {"LC_ALL": "C.UTF-8"}  # or nmcli translates its "yes"
_WITHHELD = "<redacted>"  # macOS, to a program without the location permission
_NAMED_LINE = r"^\s*SSID\s+: (.+?)\r?$"
# netsh translates its message, but not the address of the settings page.
_LOCATION_DENIED = re.compile(r"ms-settings:privacy-location|need location permission")
# iwgetid exits with an error status when it is not connected, and ipconfig for an absent interface.
_TOOLS_WITH_ERROR_STATUS = ("nmcli", "netsh")
# Each command, and where its output has the name. None of them starts a scan.
_TOOLS: dict[str, tuple[tuple[str, str], ...]] = {
    "linux": (
        ("nmcli --terse --escape no --fields active,ssid device wifi list --rescan no", r"^yes:(.+)$"),
        ("iwgetid --raw", r"^(.+)$"),
    ),
    "darwin": (("ipconfig getsummary en0", _NAMED_LINE), ("ipconfig getsummary en1", _NAMED_LINE)),
    "win32": (("netsh wlan show interfaces", _NAMED_LINE),),
}


def listen(hear: Callable[[str], None], wait: Callable[[float], bool]) -> None:
    while True:
        for name in network_names():
            hear(name)
        if not wait(ASK_EVERY_S):
            return


def network_names(platform: str = sys.platform) -> list[str]:
    """Empty while not on Wi-Fi."""
    has_answer = False
    problem = "No tool tells the Wi-Fi network's name. On Linux, install nmcli or iwgetid."
    for command, pattern in _TOOLS.get(platform, ()):
        arguments = command.split()
        try:
            result = run_tool(arguments, _UNTRANSLATED, _TIMEOUT_S)
        except FileNotFoundError:
            continue
        names: list[str] = re.findall(pattern, result.stdout, re.MULTILINE)
        if _WITHHELD in names:
            raise ShroudcamError("This system withholds the Wi-Fi network's name. Use another beacon.")
        if names:
            return names
        output = " ".join(f"{result.stdout} {result.stderr}".split())
        if platform == "win32" and _LOCATION_DENIED.search(output):
            raise ShroudcamError(
                "Windows gives the Wi-Fi network's name only with the location permission. In Settings, "
                "under Privacy & security → Location, allow desktop apps, or use another beacon."
            )
        if result.returncode and arguments[0] in _TOOLS_WITH_ERROR_STATUS:
            problem = f"{arguments[0]} exited with status {result.returncode}: {output}"
        else:
            has_answer = True
    if not has_answer:
        raise ShroudcamError(problem)
    return []
