"""Private moments and photo-takers, in the real window."""

import time

import pytest

from shroudcam.app.control import tell_all
from shroudcam.app.journal import Journal
from shroudcam.app.lookout.suspicion import Event
from shroudcam.app.profile_store import load_profile
from shroudcam.app.remote import remote_control
from shroudcam.app.status import State
from shroudcam.ui.alerts import Alerts
from shroudcam.ui.journal_sheet import JournalSheet
from shroudcam.values import Box
from tests.ui.rig import Moment, SlowModels


@pytest.fixture
def begin_private_moment(monkeypatch):
    def begin(session, name="dressing"):
        monkeypatch.setattr(Moment, "name", name)
        session.engine.order(lambda pipeline: pipeline.cut())  # a new view is always looked at

    return begin


def test_the_picture_stops_until_one_click_and_the_journal_has_both_times(
    open_app, until, rig, begin_private_moment, monkeypatch
):
    session, desktop = open_app()
    window, alerts = desktop.window, Alerts()
    window.rules.moments.keeps_journal.click()
    until(lambda: rig.shown("presenter") > 0.9)
    session.set_covered(True)
    until(lambda: session.status.state is State.COVERED)
    ordinary_slate = session.status.image_bgr
    session.set_covered(False)
    begin_private_moment(session)
    until(window.banner.resume.isVisible)
    assert (session.status.image_bgr == ordinary_slate).all()
    assert alerts.news(session, time.monotonic()).title == "Picture stopped"
    monkeypatch.setattr("shroudcam.app.vigil.REMIND_AFTER_S", 0)
    until(lambda: session.vigil.needs_reminding)
    assert "still stopped" in alerts.news(session, time.monotonic()).title

    window.banner.resume.click()
    until(lambda: rig.shown("presenter") > 0.9)
    until(
        lambda: [(entry.situation, bool(entry.end)) for entry in Journal().entries()] == [("dressing", True)]
    )
    window.rules.moments.journal.click()
    sheet = window.findChild(JournalSheet)
    until(lambda: sheet.entries.count() == 1)
    sheet.clear.click()
    until(lambda: sheet.entries.count() == 0)
    assert Journal().entries() == ()


def test_uncovering_does_not_dismiss_a_moment_that_began_under_the_cover(
    open_app, until, begin_private_moment
):
    session, _ = open_app()
    until(lambda: session.status.state is State.LIVE)
    with remote_control(session.engine, session.set_mode):
        tell_all("cover")
        begin_private_moment(session)
        until(lambda: session.status.insight.looking_away)
        tell_all("resume")
        until(lambda: session.status.state is State.LOOKING_AWAY)
        assert not tell_all("status")[0]["covered"]  # or `toggle`, pressed in order to hide, would resume
        tell_all("resume")
        until(lambda: session.status.state is State.LIVE)
    assert not Journal().path.exists()


def test_the_call_waits_for_the_model_of_moments_unless_the_user_chooses_not_to(open_app, until, rig):
    models = SlowModels("situations")
    session, _ = open_app(perceive=models)
    until(lambda: session.status.early_bgr is not None and session.engine._checker.ready)
    sent = rig.frames_sent
    until(lambda: rig.frames_sent > sent + 20)
    assert (session.status.state, rig.shown("presenter") < 0.1) == (State.STARTING, True)
    session.sends_early = True
    until(lambda: session.status.state is State.LIVE)
    models.arrived.set()


def test_the_choices_are_saved_and_a_photo_taker_covers_the_call(open_app, until):
    session, desktop = open_app()
    moments = desktop.window.rules.moments
    moments.situations["sleeping"].click()
    moments.situations["toilet"].click()
    moments.on_photo.setCurrentIndex(moments.on_photo.findData("cover"))
    moments.on_photo.activated.emit(moments.on_photo.currentIndex())
    until(lambda: load_profile().on_photo == "cover" and session.status.state is State.LIVE)
    assert load_profile().look_away == {"shower", "dressing", "sleeping"}

    def is_covered_once_told():
        session.vigil.lookout._tell([Event(0, 1, Box(0.7, 0, 1, 1), 0.9)])
        return session.status.state is State.COVERED

    until(is_covered_once_told)
