import numpy as np

from shroudcam.app.profile_store import load_profile
from shroudcam.app.settings import load_settings
from shroudcam.app.slate import slate
from shroudcam.app.status import State
from tests.ui.rig import SlowModels, scene


def test_the_guide_leads_to_a_preset_and_the_cameras_real_name(open_app, rig, until):
    rig.output_problem = "There is no virtual camera yet. Run: sudo make one"
    _, desktop = open_app(guided=False)
    guide = desktop.window.guide
    guide.next.click()
    guide.presets["Café"].click()
    until(lambda: "room" in load_profile().hide and guide.presets["Café"].isChecked())
    guide.next.click()
    until(guide.apps.fix.copy.isVisible)
    rig.output_problem = None
    guide.apps.app.setCurrentText("Google Meet")
    until(lambda: f"Under Camera, choose “{rig.name}”" in guide.apps.steps.text())
    guide.next.click()
    until(lambda: load_settings().guided)
    assert desktop.window.rules.isVisible() and not guide.isVisible()


def test_the_unchecked_picture_reaches_the_call_only_when_the_user_says_so(open_app, rig, until):
    session, desktop = open_app(guided=False, perceive=(models := SlowModels()))
    guide = desktop.window.guide
    until(guide.early.isVisible)
    assert np.array_equal(rig.sent_bgr, slate(scene().size)) and session.status.early_bgr is not None
    guide.early.click()
    until(lambda: desktop.window.banner.title.text() == "Not checked yet")
    assert rig.shown("presenter") > 0.8 and rig.shown("shelf") < 0.2
    session.set_covered(True)
    until(lambda: np.array_equal(rig.sent_bgr, slate(scene().size)))
    session.set_covered(False)
    models.arrived.set()
    until(lambda: session.status.state is State.LIVE and not guide.early.isVisible())
