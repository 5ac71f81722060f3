"""Notifications, as a server on a private D-Bus session receives them."""

import asyncio
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import psutil
import pytest

from shroudcam.app import notifications
from shroudcam.app.notifications import send_notification
from tests.ui.rig import wait_until

TIMEOUT_S = 60
SERVICE_NAME, OBJECT_PATH = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"
# No service directory, so the bus cannot start the desktop's real notification server.
BUS_CONFIG = """<busconfig><listen>unix:path={directory}/bus</listen><policy context="default">
<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


@pytest.fixture
def session_bus(monkeypatch):
    if sys.platform != "linux" or not shutil.which("dbus-daemon"):
        pytest.skip("it needs Linux's dbus-daemon")
    with tempfile.TemporaryDirectory() as directory:  # short, as a socket's path must be
        (config_path := Path(directory, "bus.conf")).write_text(BUS_CONFIG.format(directory=directory))
        command = ["dbus-daemon", f"--config-file={config_path}", "--nofork", "--print-address"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
            try:
                monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", daemon.stdout.readline().strip())
                yield
            finally:
                daemon.terminate()
                # The connection is lost with the daemon, which makes the dispatcher discard it.
                daemon.wait()
                assert not send_notification("Title", "Body").result(TIMEOUT_S)


@pytest.fixture
def start_server(session_bus):
    from dbus_fast.aio import MessageBus
    from dbus_fast.service import ServiceInterface, dbus_method, dbus_signal

    def set_signature(**signature):
        def decorate(function):
            function.__annotations__ = signature
            return function

        return decorate

    notify_names = ("app", "replaces", "icon", "title", "body", "actions", "hints", "timeout", "return")
    notify_types = ("s", "u", "s", "s", "s", "as", "a{sv}", "i", "u")

    class Server(ServiceInterface):
        def __init__(self):
            super().__init__(SERVICE_NAME)
            self.received, self.responsive = [], True

        @dbus_method(name="Notify")
        @set_signature(**dict(zip(notify_names, notify_types, strict=True)))
        async def receive_notification(self, app, replaces, icon, title, body, actions, hints, timeout):
            while not self.responsive:
                await asyncio.sleep(0.01)
            self.received.append((app, title, body))
            return len(self.received)

        @dbus_method(name="GetServerInformation")
        @set_signature(**{"return": "ssss"})
        def get_information(self):
            return ["Test", "Test", "1", "1.2"]

        @dbus_method(name="GetCapabilities")
        @set_signature(**{"return": "as"})
        def get_capabilities(self):
            return ["actions", "body", "body-markup"]

        @dbus_signal(name="ActionInvoked")
        @set_signature(**{"return": "us"})
        def emit_click(self):
            return [len(self.received), "default"]

    loop, buses = asyncio.new_event_loop(), []
    (thread := threading.Thread(target=loop.run_forever)).start()

    async def connect_server():
        buses.append(bus := await MessageBus().connect())
        bus.export(OBJECT_PATH, server := Server())
        server.loop = loop
        await bus.request_name(SERVICE_NAME)
        return server

    async def disconnect_servers():
        for bus in buses:
            bus.disconnect()
            await bus.wait_for_disconnect()

    yield lambda: asyncio.run_coroutine_threadsafe(connect_server(), loop).result(TIMEOUT_S)
    asyncio.run_coroutine_threadsafe(disconnect_servers(), loop).result(TIMEOUT_S)
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


def test_send_notification_with_markup_delivers_text_and_reports_click(start_server):
    server, clicked = start_server(), threading.Event()
    assert send_notification("<Café>", "<b>R&D</b> $HOME \0\udcff", clicked.set).result(TIMEOUT_S)
    assert server.received == [("Shroudcam", "<Café>", "&lt;b&gt;R&amp;D&lt;/b&gt; $HOME \ufffd\ufffd")]
    server.loop.call_soon_threadsafe(server.emit_click)
    assert clicked.wait(TIMEOUT_S)


def test_send_notification_without_server_fails_leaks_no_socket_and_recovers(start_server):
    assert not send_notification("Title", "Body").result(TIMEOUT_S)
    descriptor_count = psutil.Process().num_fds()
    for _ in range(10):
        assert not send_notification("Title", "Body").result(TIMEOUT_S)
    wait_until(lambda: psutil.Process().num_fds() <= descriptor_count)
    server = start_server()
    assert send_notification("Title", "Body").result(TIMEOUT_S)
    assert len(server.received) == 1


def test_send_notification_with_unresponsive_server_does_not_block_and_times_out(start_server, monkeypatch):
    server = start_server()
    server.responsive = False
    accepted = send_notification("Title", "Body")
    assert not accepted.done()
    server.responsive = True
    assert accepted.result(TIMEOUT_S)
    server.responsive = False
    monkeypatch.setattr(notifications, "SEND_TIMEOUT_S", 0.2)
    assert not send_notification("Title", "Body").result(TIMEOUT_S)
    server.responsive = True


@pytest.mark.parametrize("exit_status", [0, 1])
def test_send_notification_on_macos_passes_text_as_osascript_arguments(monkeypatch, exit_status):
    commands = []

    def record_command(command, **_):
        commands.append(command)
        return subprocess.CompletedProcess(command, exit_status)

    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr(subprocess, "run", record_command)
    assert send_notification("-e", 'Say "R&D"').result(TIMEOUT_S) is (exit_status == 0)
    assert commands[0][0] == "osascript" and commands[0][-3:] == ["--", "-e", 'Say "R&D"']
