"""Several profiles, presets, passes, and taught names in profiles."""

import time

import numpy as np
import pytest

from shroudcam.app import taught
from shroudcam.app.choices import Choices
from shroudcam.app.passes import LENGTHS_S, Pass, Passes
from shroudcam.app.presets import PRESETS
from shroudcam.app.profile import DEFAULT_PROFILE, Thresholds
from shroudcam.app.profile_store import add_profile, load_profile, profile_path
from shroudcam.app.sensitivity import LEVELS, level_of, thresholds_at
from shroudcam.app.teaching.lessons import Room, Thing
from shroudcam.app.teaching.library import Library
from shroudcam.app.ticks import parse_ticks
from shroudcam.models.room_names import ROOM_NAMES
from shroudcam.values import ShroudcamError
from tests.ui import rig as rigging
from tests.ui.rig import PATIENCE_S

rig = rigging.rig
pytestmark = pytest.mark.usefixtures("rig")


@pytest.fixture
def library(rig):
    library, vectors = Library(), {"any": np.ones((1, 4), np.float32)}
    library.keep_thing(Thing("My Diploma", False, vectors))
    library.keep_room(Room("den", False, vectors))
    add_profile(DEFAULT_PROFILE.with_tick("my diploma", True).with_tick("cup", True, "Den"), "work")
    return library


def test_an_unsaved_tick_stays_in_the_profile_that_it_was_made_in():
    choices = Choices()
    choices.duplicate("Work")
    choices.stored.edit(lambda profile: profile.with_tick("cup", True))
    choices.switch_to("default")
    assert choices.profile == load_profile() == DEFAULT_PROFILE and "cup" in load_profile("work").hide


def test_a_profile_travels_without_its_backdrop_and_replaces_none(tmp_path):
    choices = Choices()
    choices.duplicate("Work")
    choices.stored.edit(lambda profile: profile.with_tick("cup", True).changed(backdrop=tmp_path / "me.jpg"))
    choices.export_to(tmp_path / "work.toml")
    assert (choices.import_from(tmp_path / "work.toml"), choices.name) == ("work 2", "Work")
    assert load_profile("work 2") == DEFAULT_PROFILE.with_tick("cup", True)
    choices.delete("work 2")
    with pytest.raises(ShroudcamError, match="in use"):
        choices.delete("Work")
    assert choices.names == ["default", "Work"]


@pytest.mark.parametrize("name", ["", "../escape", "a/b", "x.toml", "CON", "<b>", "n" * 41])
def test_a_name_that_is_no_file_name_is_refused(name):
    with pytest.raises(ShroudcamError, match="cannot be called"):
        Choices().duplicate(name)


@pytest.mark.parametrize("preset", PRESETS, ids=lambda preset: preset.name)
def test_a_preset_hides_no_less_than_the_default_and_keeps_later_changes(preset):
    choices = Choices()
    choices.adopt(preset)
    for room in ROOM_NAMES:
        ticks = load_profile().rules().ticks_in([room])
        assert "room" in ticks or ticks >= DEFAULT_PROFILE.rules().ticks_in([room])
    choices.stored.edit(lambda profile: profile.with_tick("cup", True))
    choices.switch_to("default")
    choices.adopt(preset)
    assert "cup" in choices.profile.hide


def test_taught_names_are_ticks_and_rooms(library):
    assert load_profile("work").rules().ticks_in(["den"]) >= {"My Diploma", "cup"}
    assert parse_ticks(["MY DIPLOMA"]) == {"My Diploma"}
    with pytest.raises(ShroudcamError, match="'den' is not something"):
        parse_ticks(["den"])


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"torn")])
def test_a_taught_thing_that_is_lost_covers_the_room_and_is_named(library, damage):
    choices = Choices()
    choices.switch_to("work")
    before = profile_path("work").read_bytes()
    damage(library.path)
    choices.stored.edit(lambda profile: profile.with_tick("book", True))
    choices.sync()
    assert "room" in choices.profile.hide and profile_path("work").read_bytes() == before
    with pytest.raises(ShroudcamError, match="My Diploma"):
        load_profile()


def test_forgetting_takes_the_name_out_of_every_profile(rig, library):
    session = rig.build()
    session.edit_profile(lambda profile: profile.with_tick("My Diploma", True))
    taught.forget(session, "My Diploma").result(PATIENCE_S)
    assert session.profile == DEFAULT_PROFILE and "den" in load_profile("work").rooms
    taught.forget_everything(session).result(PATIENCE_S)
    assert load_profile("work") == DEFAULT_PROFILE and not library.lessons.rooms


@pytest.mark.parametrize("clock", ["time", "monotonic"])
def test_a_pass_ends_by_either_clock(monkeypatch, clock):
    rules = DEFAULT_PROFILE.with_tick("bystanders", True, "office").rules()
    passes = Passes().toggled(Pass.EVERYONE).toggled(Pass.HELD)
    assert passes.relax(rules).ticks_in(["office"]) == {"screens"} and passes.relax(rules).shows_held
    later_s = getattr(time, clock)() + LENGTHS_S[Pass.HELD] + 1
    monkeypatch.setattr(time, clock, lambda: later_s)
    assert list(passes.unexpired().granted_at_s) == [Pass.EVERYONE]


def test_more_sensitivity_lowers_both_thresholds():
    steps = [thresholds_at(level) or Thresholds() for level in range(len(LEVELS))]
    assert [level_of(step) for step in steps] == list(range(len(LEVELS)))
    for name in ("basic", "optimal"):
        scores = [getattr(step, name) for step in steps]
        assert scores == sorted(set(scores), reverse=True)


def test_delete_refuses_current_profile_that_settings_spell_differently():
    choices = Choices()
    choices.duplicate("work")
    choices.switch_to("Work")
    with pytest.raises(ShroudcamError, match="in use"):
        choices.delete("work")
