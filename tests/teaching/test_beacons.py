import os
import re
import subprocess
import sys
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from shroudcam.app.beacons import bluetooth, listener, wifi
from shroudcam.app.beacons.listener import SILENT_AFTER_S, Beacons
from shroudcam.app.teaching.lessons import Beacon, BeaconKind
from shroudcam.values import ShroudcamError
from tests.ui.rig import wait_until

TAG = Beacon(BeaconKind.RFID, "0A00B1C2D3")


@pytest.fixture
def clock():
    return SimpleNamespace(now_s=0.0)


@pytest.fixture
def beacons(filled, clock, monkeypatch):
    monkeypatch.setattr(listener, "RETRY_S", 0.01)
    with closing(Beacons(filled, clock=lambda: clock.now_s)) as beacons:
        yield beacons


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals")
@pytest.mark.parametrize(
    "report", [b"0A00B1C2D3\r\n", b"\x020a00b1c2d3\x03", b"\xff\xfe" * 99 + b"\n0A00B1C2D3\n"]
)
def test_a_serial_reader_is_heard_until_it_is_unplugged(filled, beacons, clock, report):
    reader, port = os.openpty()
    filled.choose_rfid_port(os.ttyname(port))
    filled.assign_beacon(TAG, ["guest room"])
    wait_until(lambda: os.write(reader, report) and TAG in beacons.heard())
    os.close(reader)
    wait_until(lambda: beacons.problems)
    clock.now_s += SILENT_AFTER_S + 1
    assert not beacons.heard()
    beacons.close()
    os.close(port)


def test_a_reader_without_a_port_says_so(beacons):
    beacons.discover([BeaconKind.RFID])
    wait_until(lambda: not beacons.heard() and "serial port" in beacons.problems.get(BeaconKind.RFID, ""))


def test_a_stuck_driver_holds_nobody_up(library):
    entered, release = threading.Event(), threading.Event()

    def stuck(hear, wait):
        entered.set()
        release.wait()

    with closing(Beacons(library, listeners={BeaconKind.WIFI: stuck})) as beacons:
        beacons.discover([BeaconKind.WIFI])
        wait_until(lambda: not beacons.heard() and entered.is_set())
        assert not beacons.heard()
        release.set()


def test_it_listens_only_while_wanted_and_asked(filled, clock):
    listening = threading.Event()

    def listen(hear, wait):
        listening.set()
        while wait(0.01):
            hear(TAG.identifier)
        listening.clear()

    with closing(Beacons(filled, listeners={BeaconKind.RFID: listen}, clock=lambda: clock.now_s)) as beacons:
        threads = set(threading.enumerate())
        beacons.heard()
        assert set(threading.enumerate()) <= threads
        filled.assign_beacon(TAG, ["office"])
        wait_until(beacons.heard)
        clock.now_s += 3600
        wait_until(lambda: not listening.is_set())


def test_bluetooth_hears_near_beacons_only(beacons, monkeypatch):
    ibeacon = {0x004C: b"\x02\x15" + bytes(range(20)) + b"\xc5"}

    class Scanner:
        def __init__(self, detected):
            self.detected = detected

        async def __aenter__(self):
            for address, rssi, data in (("FAR", -95, {}), ("NEAR", -50, {}), ("CHANGING", -60, ibeacon)):
                self.detected(
                    SimpleNamespace(address=address), SimpleNamespace(rssi=rssi, manufacturer_data=data)
                )

        async def __aexit__(self, *error):
            return False

    monkeypatch.setitem(sys.modules, "bleak", SimpleNamespace(BleakScanner=Scanner))
    beacons.discover([BeaconKind.BLUETOOTH])
    wait_until(lambda: len(beacons.heard()) >= 2)
    assert {item.identifier for item in beacons.heard()} == {"NEAR", f"iBeacon {bytes(range(20)).hex()}"}
    beacons.close()


def test_bluetooth_without_its_extra_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "bleak", None)
    with pytest.raises(ShroudcamError, match=f'Run: .*{re.escape(sys.executable)}" -m pip install bleak$'):
        bluetooth.listen(print, bool)


def install(monkeypatch, outputs, exit_statuses=None):
    def run(command, **options):
        if command[0] not in outputs:
            raise FileNotFoundError(command[0])
        return subprocess.CompletedProcess(
            command, (exit_statuses or {}).get(command[0], 0), outputs[command[0]], ""
        )

    monkeypatch.setattr(subprocess, "run", run)


@pytest.mark.parametrize(
    ("platform", "outputs", "names"),
    [
        ("linux", {"nmcli": "no:Next door\nyes:Café: 5G\n"}, ["Café: 5G"]),
        ("linux", {"nmcli": "no:Next door\n"}, []),
        ("linux", {"iwgetid": "Home\n"}, ["Home"]),
        ("darwin", {"ipconfig": "<dictionary> {\n  BSSID : 1:2:3\n  SSID : Home\n}\n"}, ["Home"]),
        ("win32", {"netsh": "    SSID         : Home 2\r\n    AP BSSID     : 01:02\r\n"}, ["Home 2"]),
    ],
)
def test_wifi_names(monkeypatch, platform, outputs, names):
    install(monkeypatch, outputs)
    assert wifi.network_names(platform) == names


@pytest.mark.parametrize(
    ("outputs", "said"), [({}, "No tool"), ({"ipconfig": "  SSID : <redacted>\n"}, "withholds")]
)
def test_wifi_that_cannot_be_named(monkeypatch, outputs, said):
    install(monkeypatch, outputs)
    with pytest.raises(ShroudcamError, match=said):
        wifi.network_names("darwin")


@pytest.mark.parametrize(
    ("platform", "tool", "output", "expected"),
    [
        ("win32", "netsh", "Network shell commands need location permission to access", "Location, allow"),
        ("win32", "netsh", "Standortberechtigung\r\nstart ms-settings:privacy-location", "Location, allow"),
        ("win32", "netsh", "wlansvc is not running.\r\n", "netsh exited with status 1: wlansvc is not"),
        ("linux", "nmcli", "NetworkManager is not running.", "nmcli exited with status 1: NetworkManager"),
    ],
)
def test_network_names_tool_failure_reports_cause(monkeypatch, platform, tool, output, expected):
    install(monkeypatch, {tool: output}, {tool: 1})
    with pytest.raises(ShroudcamError, match=expected):
        wifi.network_names(platform)


@pytest.mark.parametrize(("output", "exit_status", "expected"), [("Home\n", 0, ["Home"]), ("", 255, [])])
def test_network_names_nmcli_failure_uses_iwgetid(monkeypatch, output, exit_status, expected):
    install(monkeypatch, {"nmcli": "", "iwgetid": output}, {"nmcli": 8, "iwgetid": exit_status})
    assert wifi.network_names("linux") == expected
