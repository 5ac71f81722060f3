import cv2
import pytest

from shroudcam.app.file_queue import FileQueue
from shroudcam.app.profile_store import load_profile
from shroudcam.app.status import State
from shroudcam.models.coco import COCO_LABELS
from shroudcam.ui.advanced.sheet import Advanced
from shroudcam.ui.rules_panel import RulesPanel
from shroudcam.ui.sheet import Question
from tests.models.coloured_things import RED
from tests.models.rfdetr_file import write_rfdetr_file
from tests.models.room_file import write_room_file
from tests.ui.rig import KnowingModels, scene


def pick(picker, title):
    picker.setCurrentText(title)
    picker.activated.emit(picker.currentIndex())


@pytest.fixture
def pick_file(monkeypatch):
    def choose(picker, path):
        monkeypatch.setattr("shroudcam.ui.advanced.models.ask_for_files", lambda *asked: asked[-1]([path]))
        pick(picker, "Choose a file…")

    return choose


def test_models_are_chosen_lost_and_replaced(
    open_app, choose, answer, until, pick_file, tmp_path, monkeypatch
):
    monkeypatch.setattr(KnowingModels, "labels", COCO_LABELS, raising=False)
    badges = write_rfdetr_file(tmp_path / "badges.onnx", ["badge", "pill box", "key"])
    flat = write_room_file(tmp_path / "flat.onnx", ("studio", "attic", "cellar"))
    session, desktop = open_app()
    choose(desktop.window.menus, "Advanced")
    sheet, panel = desktop.window.findChild(Advanced), desktop.window.findChild(RulesPanel)
    sheet.tabs.setCurrentWidget(page := sheet.models)

    pick_file(page.segmenter, flat)
    until(lambda: "flat.onnx" in page.errands.message.text())
    assert session.profile.models is None

    pick_file(page.segmenter, badges)
    until(lambda: "badge" in panel.everywhere.shown_names())
    pick_file(page.rooms, flat)
    until(
        lambda: "studio" in panel.rooms.shown_names() and session.status.room in ("studio", "attic", "cellar")
    )
    panel.everywhere.toggled.emit("badge", True)
    until(lambda: "badge" in load_profile().hide and session.status.state is State.LIVE)

    image = scene().image_bgr.copy()
    image[20:120, 400:560] = RED
    cv2.imwrite(str(tmp_path / "desk.png"), image)
    queue = FileQueue(session, [tmp_path / "desk.png"])
    until(queue.finished.done)
    assert "badge" in [span.label for span in queue.outcomes[0].hidden]

    badges.unlink()
    until(lambda: session.status.state is State.FAULT and "badges.onnx" in page.problem.message.text())
    assert "badge" in panel.everywhere.shown_names()
    pick(page.segmenter, "DETR (built in)")
    until(lambda: sheet.findChild(Question))
    answer(sheet)
    until(lambda: session.status.state is State.LIVE and "badge" not in load_profile().hide)
    assert load_profile().model_choice.segmenter == "detr"
