"""Hear Bluetooth beacons that are close by."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

from shroudcam.app.system import install_command
from shroudcam.values import ShroudcamError

WEAKEST_DBM = -75  # a beacon behind a wall is usually fainter
_SCAN_S = 4.0
_POLL_S = 0.2
_APPLE, _IBEACON = 0x004C, b"\x02\x15"


def listen(hear: Callable[[str], None], wait: Callable[[float], bool]) -> None:
    try:
        from bleak import BleakScanner
    except ImportError as error:
        raise ShroudcamError(f"Bluetooth needs an extra package. Run: {install_command('bleak')}") from error

    def detected(device: Any, advertisement: Any) -> None:
        if advertisement.rssi >= WEAKEST_DBM:
            hear(identity(device.address, advertisement.manufacturer_data))

    async def scan() -> None:
        # Some systems report a device only once in a scan, so scans are short and follow each other.
        async with BleakScanner(detected):
            for _ in range(round(_SCAN_S / _POLL_S)):
                if not wait(0):
                    return
                await asyncio.sleep(_POLL_S)

    async def scan_on() -> None:
        while wait(0):
            await scan()

    asyncio.run(scan_on())


def identity(address: str, manufacturer_data: Mapping[int, bytes]) -> str:
    """An iBeacon may change its address, but keeps its UUID, major and minor."""
    payload = manufacturer_data.get(_APPLE, b"")
    return f"iBeacon {payload[2:22].hex()}" if payload.startswith(_IBEACON) else address
