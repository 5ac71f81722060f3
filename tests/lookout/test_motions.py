import shutil
import sys
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from shroudcam.app.cli import motions as commands
from shroudcam.app.lookout.motions import Kind, Motions
from shroudcam.app.lookout.recording import Recorder
from shroudcam.filters.gestures import calibration, puppet
from shroudcam.filters.gestures.references import built_in
from shroudcam.values import ShroudcamError
from tests.lookout.acting import MIDDLE, Cast, holding, raising

FIXTURE = Path(__file__).parent / "fixtures" / "motions-v1.toml"


@pytest.fixture
def motions(home, monkeypatch):
    monkeypatch.setattr(calibration, "SYNTHETIC_COUNT", 6)
    home.mkdir()
    shutil.copy(FIXTURE, home / "motions.toml")
    return Motions()


def record(kind, script, steps=range(40), *, has_poses=True):
    cast = Cast({MIDDLE: script})
    cast.has_poses = has_poses
    return Recorder(cast.models.poses, Motions()).record_video(kind, map(cast.frame, steps))


def command(*arguments):
    cli = typer.Typer()
    cli.command()(commands.motions)
    return CliRunner().invoke(cli, arguments)


def test_version_1_is_read(motions):
    recorded = motions.read()
    assert [motion.kind for motion in recorded.motions.values()] == [Kind.PHOTO, Kind.BROWSING]
    assert recorded.matcher().threshold == recorded.threshold == 0.19
    assert len(recorded.matcher().references) == len(built_in()) + 1


def test_a_recording_becomes_a_private_reference_that_fits_its_motion():
    motions = Motions()
    plain = motions.read().matcher()
    assert record(Kind.PHOTO, raising((0.1, 0.9, 0.4), at_s=1)) == "photo-1"
    series = motions.read().motions["photo-1"].series[:30]
    assert motions.read().matcher().score(series) < plain.threshold < plain.score(series)
    assert sys.platform == "win32" or motions.path.stat().st_mode & 0o077 == 0


def test_changes_end_the_calibration_and_leave_other_motions_as_they_were(motions):
    before = motions.read().motions
    assert record(Kind.BROWSING, holding(puppet.BROWSING)) == "browsing-2"
    assert motions.read().threshold is None
    motions.forget(" Browsing 2")
    assert motions.read().motions == before
    assert motions.recalibrate().threshold == pytest.approx(Motions().read().threshold, abs=1e-4)


@pytest.mark.parametrize(
    ("script", "options", "words"),
    [
        (holding(puppet.HANGING), {}, "No arm was raised"),
        (raising(puppet.HELD_UP), {"has_poses": False}, "Nobody was in view"),
        (raising(puppet.HELD_UP), {"steps": range(10)}, "Nobody was in view"),
        (raising(puppet.HELD_UP), {"steps": range(0, 200, 5)}, "Trim the video"),
    ],
)
def test_a_useless_recording_is_refused(script, options, words):
    with pytest.raises(ShroudcamError, match=words):
        record(Kind.PHOTO, script, **options)
    assert not Motions().path.exists()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("version = 1", "version = 2", "newer"),
        ("= 0.19", "= nan", "threshold"),
        ('"photo"', '"dance"', "kind"),
    ],
)
def test_a_damaged_file_names_the_cause_and_can_be_erased(motions, old, new, words):
    motions.path.write_text(motions.path.read_text().replace(old, new))
    with pytest.raises(ShroudcamError, match=words):
        motions.read()
    assert "Nothing is recorded" in command("--forget", "ALL").output


def test_the_command_lists_forgets_and_recalibrates(motions):
    assert "photo-1: 2 s, one arm in view" in command().output
    assert "nearest name is 'photo-1'" in str(command("--forget", "photo-7").exception)
    assert "browsing-1" not in command("--forget", "browsing-1").output
    assert "calibrated, at" in command("--recalibrate").output
    assert command("--record", "dance").exit_code == command("--source", "0").exit_code == 2
