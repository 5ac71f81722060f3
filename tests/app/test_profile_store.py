import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from shroudcam.app.profile import DEFAULT_PROFILE, Zone
from shroudcam.app.profile_store import load_profile, profile_path, save_profile
from shroudcam.app.settings import Settings, save_settings
from shroudcam.values import Box, ShroudcamError, Style

FIXTURE = Path(__file__).parent / "fixtures" / "profile-v1.toml"
SAMPLE = FIXTURE.read_text()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SHROUDCAM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def store(content, name="default"):
    path = profile_path("default").with_stem(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def test_version_1_is_read():
    rules = load_profile(str(FIXTURE)).rules()
    assert rules.everywhere == {"bystanders", "screens", "wine glass"}
    assert rules.by_room == {"bathroom": {"room"}, "living room": {"book", "teddy bear"}}
    assert (rules.style, rules.basic_score, rules.optimal_score) == (Style.ERASE, 0.15, 0.6)
    assert rules.zones == (Box(0.75, 0.125, 1.0, 0.625),)


def test_a_first_run_has_the_default_profile_and_writes_nothing(home):
    assert load_profile(None) == DEFAULT_PROFILE
    assert not home.exists()


def test_profiles_are_found_by_name_and_through_the_settings():
    store(SAMPLE, "work")
    save_settings(Settings(profile="work"))
    assert load_profile(None) == load_profile("Work") == load_profile(str(FIXTURE))
    with pytest.raises(ShroudcamError, match=r"'wrok' is not a saved profile.*'work'"):
        load_profile("wrok")
    with pytest.raises(ShroudcamError, match=r"absent\.toml"):
        load_profile("absent.toml")


@pytest.mark.parametrize("content", ["\ufeff" + SAMPLE.replace("\n", "\r\n"), SAMPLE.upper(), SAMPLE.title()])
def test_notepad_and_other_letter_cases_just_work(content):
    store(content)
    assert load_profile(None) == load_profile(str(FIXTURE))
    changed = load_profile(None).with_tick("book", False, "living room").with_tick("screens", False)
    save_profile(changed)
    assert load_profile(None) == changed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SAMPLE.replace("hide =", "hied ="), "'hied' is not a setting.*'hide'"),
        (SAMPLE.replace("width", "wdth"), "zones.1.*'wdth'"),
        (SAMPLE.replace('"book"', '"boook"'), "living room.*'boook'.*'book'"),
        (SAMPLE.replace("bathroom", "bathrom"), "'bathrom'.*'bathroom'"),
        (SAMPLE.replace('"erase"', '"erased"'), "'erased'.*'erase'"),
        (SAMPLE.replace("bathroom =", "Bathroom = []\nbathroom ="), "twice"),
        ("HIDE = []\n" + SAMPLE, "twice"),
        (SAMPLE.replace('["room"]', "1"), "rooms.bathroom"),
        (SAMPLE.replace("x = 0.75", "x = 960"), "zones.1.x"),
        (SAMPLE.replace("0.15", "nan"), "thresholds.basic"),
        (SAMPLE.replace("0.15", "0.9"), "above optimal"),
        (SAMPLE.replace("version = 1", "version = 2\nsituations = []"), "newer Shroudcam"),
        (SAMPLE + 'bedroom = ["bed"]\n', r"'bedroom' is below \[format\]"),
        ('backdrop = "beach.jpg"\n' + SAMPLE, "full path"),
        ("[format]\nversion = 1\n", "'hide'"),
        (SAMPLE.replace("]", "", 1), "not valid TOML.*line"),
        (SAMPLE.encode("utf-16"), "not UTF-8"),
        (b"\0" * 200, "not valid TOML"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_a_bad_file_is_explained_and_never_overwritten(content, message):
    path = store(content)
    before = path.read_bytes()
    with pytest.raises(ShroudcamError, match=message):
        load_profile(None)
    with pytest.raises(ShroudcamError):
        save_profile(DEFAULT_PROFILE)
    assert path.read_bytes() == before


@pytest.mark.parametrize("start", [None, 'hide = ["cup"]\n\n[format]\nversion = 1\n', SAMPLE])
def test_a_saved_file_cut_off_anywhere_is_refused(start):
    if start:
        store(start)
    profile = load_profile(str(FIXTURE)).with_tick("book", True, "café")
    save_profile(profile)
    assert load_profile(None) == profile
    whole = profile_path(None).read_text().rstrip()
    for length in range(len(whole)):
        store(whole[:length])
        with pytest.raises(ShroudcamError):
            load_profile(None)


def test_a_pasted_windows_path_is_explained(tmp_path):
    (path := tmp_path / "own.toml").write_text('hide = []\n[models]\nrooms = "C:\\Users\\me\\flat.onnx"\n')
    with pytest.raises(ShroudcamError, match="single quotes"):
        load_profile(str(path))


def test_saving_keeps_comments():
    path = store(SAMPLE)
    profile = load_profile(None).with_tick("cup", True).with_tick("screens", False).changed(style="solid")
    save_profile(profile)
    assert load_profile(None) == profile
    for line in SAMPLE.splitlines():
        assert line.partition("#")[2] in path.read_text()


@pytest.mark.parametrize("start", [None, SAMPLE])
def test_zones_and_rooms_can_be_added_and_removed(start):
    if start:
        store(start)
    zone = Zone(x=0, y=0, width=0.5, height=0.5)
    save_profile(original := load_profile(None))
    for profile in (
        original.changed(zones=(*original.zones, zone)),
        original.changed(zones=(), rooms={}, thresholds=None),
        original.changed(zones=(zone,)),
    ):
        save_profile(profile)
        assert load_profile(None) == profile


@pytest.mark.skipif(os.name != "posix", reason="Windows has no permission bits")
def test_only_the_owner_can_read_what_is_saved(home):
    save_profile(DEFAULT_PROFILE)
    assert [stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (home, *home.rglob("*"))] == [0, 0, 0]


def test_dying_during_a_save_loses_nothing():
    path = store(SAMPLE)
    script = (
        "import os; from shroudcam.app import profile_store as store\n"
        "os.fsync = lambda handle: os._exit(9)\n"
        "store.save_profile(store.DEFAULT_PROFILE)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert path.read_text() == SAMPLE
