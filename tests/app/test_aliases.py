"""Plurals, synonyms and suggestions for names, in profiles, flags and the API."""

import pytest

from shroudcam import api
from shroudcam.app.aliases import ALIASES, OBJECT_HINTS
from shroudcam.app.cli.options import profile_from
from shroudcam.app.profile_store import load_profile, save_profile
from shroudcam.app.teaching.lessons import TeachingError, Thing
from shroudcam.app.teaching.library import Library
from shroudcam.app.teaching.names import usable_name
from shroudcam.app.ticks import BUILT_IN_NAMES, match_name, parse_room, parse_ticks, parse_withheld, squeeze
from shroudcam.values import ShroudcamError
from tests.app.profile_files import write_profile
from tests.models.rfdetr_file import write_rfdetr_file


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("phone", {"cell phone"}),
        ("Mobile_Phones", {"cell phone"}),
        ("monitor", {"tv", "laptop"}),
        ("TVs", {"tv"}),
        ("sofas", {"couch"}),
        ("knives", {"knife"}),
        ("wine glasses", {"wine glass"}),
        ("screen", {"screens"}),
        ("email screen", {"email screens"}),
        ("other people", {"bystanders"}),
        ("books, tattoo,", {"book", "tattoos"}),
    ],
)
def test_alias_resolves_equally_in_profile_flag_and_api(tmp_path, name, expected):
    stored = load_profile(write_profile(tmp_path, f'hide = ["{name}"]\n[rooms]\noffice = "{name}"'))
    flagged = profile_from(None, hide=[name], style=None, zones=None, segmenter=None, rooms=None)
    assert stored.hide == stored.rooms["office"] == flagged.hide == api.hiding(name).hide == expected


def test_alias_tables_neither_overlap_nor_have_unknown_targets():
    assert {target for targets in ALIASES.values() for target in targets} <= BUILT_IN_NAMES
    assert {*map(squeeze, ALIASES)}.isdisjoint(map(squeeze, OBJECT_HINTS))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("people", "'bystanders' for everyone but you, or 'person'"),
        ("poeple", "'bystanders'"),
        ("Faces", "together with the body.*'bystanders'"),
        ("computers", "'screens'"),
        ("nothing", "'none'"),
        ("phnoe", "nearest name is 'phone'"),
        ("labtop", "nearest name is 'laptop'"),
    ],
)
def test_ambiguous_or_misspelled_name_is_refused_with_advice(name, message):
    with pytest.raises(ValueError, match=message):
        api.hiding(name)


@pytest.mark.parametrize("name", ["lamp", "coat", "house", "door", "mirror", "passport", "hat", "xyz", ""])
def test_unrelated_name_gets_no_suggestion(name):
    with pytest.raises(ShroudcamError, match=r"has been taught here\.$"):
        parse_ticks([name])


def test_unrelated_name_in_short_list_gets_the_valid_names():
    with pytest.raises(ShroudcamError, match=r"style\. Valid names: 'blur', 'solid'\.$"):
        match_name("black", ["blur", "solid"], "a style")
    with pytest.raises(ShroudcamError, match=r"is not a motion\.$"):
        match_name("wave", [], "a motion")


@pytest.mark.parametrize(
    ("name", "expected"), [("restroom", "bathroom"), ("Lounge", "living room"), ("bedrooms", "bedroom")]
)
def test_room_synonym_gets_the_built_in_name_suggested(name, expected):
    with pytest.raises(ShroudcamError, match=f"(Use|nearest name is) '{expected}'"):
        parse_room(name)


def test_withhold_accepts_plurals_of_rooms_and_objects():
    assert parse_withheld(["bedrooms,phones", "toilet"]) == {"bedroom", "cell phone", "toilet"}
    with pytest.raises(ShroudcamError):
        parse_ticks(["bedrooms"])


@pytest.mark.parametrize("name", ["Phone", "monitor", "people", "books"])
def test_taught_name_takes_precedence_over_alias(tmp_path, name):
    Library().keep_thing(Thing(name, True, {}))
    assert load_profile(write_profile(tmp_path, f'hide = ["{name.lower()}"]')).hide == {name}
    assert usable_name(name.lower(), own=[name], others=[]) == name


def test_plural_of_taught_name_is_not_resolved_as_alias():
    Library().keep_thing(Thing("phone", True, {}))
    with pytest.raises(ShroudcamError, match="nearest name is 'phone'"):
        parse_ticks(["phones"])


def test_alias_is_refused_while_library_is_unreadable(home):
    home.mkdir()
    Library().path.write_bytes(b"not a database" * 100)
    with pytest.raises(ShroudcamError, match="cannot be looked up"):
        parse_ticks(["phone"])


def test_new_taught_name_cannot_shadow_alias():
    with pytest.raises(TeachingError, match="'my phone'"):
        usable_name("Phone", own=[], others=[])


@pytest.fixture
def segmenter(tmp_path):
    """A model whose class list is numbered, and has a class that is named like an alias."""
    path = write_rfdetr_file(tmp_path / "own.onnx", ["a", "b"])
    path.with_suffix(".classes.txt").write_text("0: phone\n1: badge\n-\n")
    return path


def test_model_class_takes_precedence_over_alias(segmenter):
    profile = api.hiding("phone", segmenter=segmenter)
    assert profile.hide == {"phone"}
    with pytest.raises(ValueError, match="rules for 'phone'"):
        profile.with_models("detr")


def test_stored_alias_keeps_its_meaning_when_model_is_chosen(tmp_path, segmenter):
    path = write_profile(tmp_path, 'hide = ["phone"]')
    save_profile(load_profile(path).with_models(segmenter), path)
    assert load_profile(path).hide == {"cell phone"}


def test_class_stored_with_its_index_still_opens(tmp_path, segmenter):
    path = write_profile(tmp_path, f"hide = ['1: badge', '0: phone']\n[models]\nsegmenter = '{segmenter}'")
    assert load_profile(path).hide == {"badge", "phone"}
