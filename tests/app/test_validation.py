"""Scalars in place of lists, and the wording of validation errors."""

import re
from pathlib import Path

import pytest

from shroudcam import api
from shroudcam.app.journal import _Pages
from shroudcam.app.lookout.motions import Recorded
from shroudcam.app.profile import Profile, Zone
from shroudcam.app.profile_store import load_profile, save_profile
from shroudcam.app.screens.watchlist import Watchlist
from shroudcam.app.settings import Settings
from shroudcam.app.storage import StoredFileError, read_document
from tests.app.profile_files import write_profile

JARGON = re.compile(r"frozenset|tuple|instance of|dictionary|pydantic|Input should|another value|type=", re.I)
ZONE = "x = 0.5\ny = 0\nwidth = 0.5\nheight = 1"
INLINE_ZONE = "{" + ZONE.replace("\n", ", ") + "}"
SCALAR_CASES = [
    ('hide = "bystanders"', 'hide = ["bystanders"]'),
    ('hide = "cup, wine glass,"', 'hide = ["cup", "wine glass"]'),
    ('hide = ["cup,book"]', 'hide = ["cup", "book"]'),
    ('hide = "none"', "hide = []"),
    ('hide = []\nlook_away = "shower,empty"', 'hide = []\nlook_away = ["shower", "empty"]'),
    ('hide = []\nwithhold = "bathroom"', 'hide = []\nwithhold = ["bathroom"]'),
    ('hide = []\n[rooms]\nbathroom = "room"', 'hide = []\n[rooms]\nbathroom = ["room"]'),
    (f"hide = []\n[zones]\n{ZONE}", f"hide = []\n[[zones]]\n{ZONE}"),
    (f"live_zones = {INLINE_ZONE}\nhide = []", f"hide = []\n[[live_zones]]\n{ZONE}"),
]


@pytest.mark.parametrize(("scalar", "expected"), SCALAR_CASES)
def test_scalar_is_read_as_list(tmp_path, scalar, expected):
    assert load_profile(write_profile(tmp_path, scalar)) == load_profile(write_profile(tmp_path, expected))


@pytest.mark.parametrize("zone_count", [0, 1, 2])
@pytest.mark.parametrize("text", [scalar for scalar, _ in SCALAR_CASES])
def test_file_with_scalar_saves_edits_and_keeps_comments(tmp_path, text, zone_count):
    path = write_profile(tmp_path, f"# heading\n{text} # note")
    zones = [Zone(x=0.1 * index, y=0, width=0.1, height=0.1) for index in range(zone_count)]
    profile = load_profile(path).with_tick("cat", True).with_tick("dog", True, "bathroom")
    profile = profile.changed(zones=zones, live_zones=zones, look_away=(), withhold="office")
    save_profile(profile, path)
    assert load_profile(path) == profile
    assert "# heading" in Path(path).read_text()
    assert "zones" in text or "# note" in Path(path).read_text()


def test_tag_list_splits_scalar_but_not_list_item(tmp_path):
    path = Path(write_profile(tmp_path, 'applications = "Signal, Slack"\nsites = ["Smith, Jones"]'))
    assert read_document(path, Watchlist).names == ("Signal", "Slack", "Smith, Jones")


@pytest.mark.parametrize("value", ['""', '" , "', "false", "{}"])
def test_blank_hide_is_refused_and_never_hides_nothing(tmp_path, value):
    with pytest.raises(StoredFileError, match="'hide"):
        load_profile(write_profile(tmp_path, f"hide = {value}"))


@pytest.mark.parametrize("kind", [Profile, Settings, Watchlist, Recorded, _Pages])
def test_wrong_type_in_any_key_is_explained_without_jargon(tmp_path, kind):
    values = ["-1", "1.5", "nan", "true", '"~no-such-user/x"', "[[1]]", "{a = 1}", "{a = {}}", "2026-01-01"]
    messages = []
    for key in kind.model_fields:
        required = "hide = []\n" if kind is Profile and key != "hide" else ""
        for value in values:
            try:
                read_document(Path(write_profile(tmp_path, f"{required}{key} = {value}")), kind)
            except StoredFileError as error:
                messages.append(error.cause)
                assert f"'{key}" in error.cause
    assert messages
    assert [message for message in messages if JARGON.search(message)] == []


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: api.hiding("cupp"), r"^In 'hide': 'cupp' is not .* 'cup'\.$"),
        (lambda: api.Profile(hide=3), r"^In 'hide.1': Expected text in quotes, not 3\.$"),
        (lambda: api.Profile(), r"^'hide' is required, but missing\.$"),
        (lambda: api.Zone(x=960, y=0, width=1, height=1), r"^In 'x': Expected a number below 1, not 960\.$"),
    ],
)
def test_api_raises_value_error_without_jargon(build, message):
    with pytest.raises(ValueError, match=message):
        build()


@pytest.mark.parametrize(
    "text",
    [
        'hide\u00a0=\u00a0["cup",\u00a0"wine glass"]  # it\'s a "note\n[format]\nversion = 1\n',
        "hide = [“cup”, “wine glass”]\n[format]\nversion = 1\n",
        '```toml\r\nhide = ["cup", "wine glass"]\r\n[format]\r\nversion = 1\r\n```\r\n',
    ],
)
def test_pasted_text_is_read_as_plain_toml(tmp_path, text):
    (path := tmp_path / "pasted.toml").write_bytes(text.encode())
    assert load_profile(str(path)).hide == {"cup", "wine glass"}


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_special_characters_inside_strings_are_preserved(tmp_path, quote):
    camera = "“Desk”\u00a0camera #1"
    path = Path(write_profile(tmp_path, f"camera = {quote}{camera}{quote}"))
    assert read_document(path, Settings).camera == camera


def test_blank_camera_means_no_choice():
    assert Settings(camera=" ").camera is None


def test_saving_keeps_comment_on_entry_in_another_letter_case(tmp_path):
    path = write_profile(tmp_path, 'hide = [\n  "Wine_Glass", # note\n  "Book",\n]')
    save_profile(load_profile(path).with_tick("cup", True).with_tick("book", False), path)
    assert load_profile(path).hide == {"wine glass", "cup"}
    assert "# note" in Path(path).read_text()
