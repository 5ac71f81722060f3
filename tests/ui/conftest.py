import os
import time

import pytest
from PySide6.QtWidgets import QApplication, QMenu

from shroudcam.ui.main import Desktop
from shroudcam.ui.sheet import Question
from shroudcam.ui.theme import LIGHT, apply_theme
from tests.ui import rig as rigging

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

rig = rigging.rig


@pytest.fixture(scope="session")
def themed(qapp):
    apply_theme(qapp, LIGHT)


@pytest.fixture
def until(qtbot):
    """Like qtbot.waitUntil, but it lets go of the GIL, which the engine's threads need."""

    def pause():
        QApplication.processEvents()
        time.sleep(0.02)

    return lambda condition: rigging.wait_until(condition, pause)


@pytest.fixture
def open_app(themed, qtbot, rig):
    """Starts a session and shows its window."""
    desktops = []

    def start(*, guided=True, **options):
        session = rig.start(**options)
        session.edit_settings(lambda settings: settings.changed(guided=guided))
        desktops.append(desktop := Desktop(session))
        qtbot.addWidget(desktop.window)
        desktop.show()
        return session, desktop

    yield start
    for desktop in desktops:
        desktop.tray.timer.stop()
        desktop.tray.hide()
        desktop.window.call.set_hotkeys_on(False)


@pytest.fixture
def choose():
    """Triggers the item of a menu, or of its submenus, whose text starts so."""

    def trigger(menu, text):
        items = [item for one in (menu, *menu.findChildren(QMenu)) for item in one.actions()]
        [item] = [item for item in items if item.text().replace("&", "").strip().startswith(text)]
        item.trigger()
        if isinstance(menu, QMenu):
            menu.hide()

    return trigger


@pytest.fixture
def answer():
    """Says yes to the open question, after typing a name if one is given."""

    def reply(window, name=""):
        [question] = [question for question in window.findChildren(Question) if question.isVisible()]
        question.field.setText(name)
        question.yes.click()

    return reply
