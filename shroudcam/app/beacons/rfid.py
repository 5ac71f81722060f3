"""Hear RFID tags through a reader on a serial port."""

import re
from collections.abc import Callable

import serial
from serial.tools import list_ports

BAUD = 9600
_POLL_S = 0.2
_LONGEST_REPORT = 64
_SEPARATOR = re.compile(rb"[\x02\x03\r\n]")  # readers send lines, or frame each number in STX and ETX
_TAG = re.compile(rb"[ -~]{4,%d}" % _LONGEST_REPORT)


def serial_ports() -> dict[str, str]:
    """Each port's name, and a description to show."""
    return {port.device: port.description for port in list_ports.comports()}


def listen(port: str, hear: Callable[[str], None], wait: Callable[[float], bool]) -> None:
    with serial.Serial(port, BAUD, timeout=_POLL_S) as reader:
        unfinished = b""
        while wait(0):
            *reports, unfinished = _SEPARATOR.split(unfinished + reader.read(reader.in_waiting or 1))
            unfinished = unfinished[: _LONGEST_REPORT + 1]  # still too long, but it cannot grow
            for report in reports:
                if _TAG.fullmatch(report.strip()):
                    hear(report.strip().decode().upper())
