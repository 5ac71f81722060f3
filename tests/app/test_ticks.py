import pytest

from shroudcam.app.ticks import TICKS, parse_room, parse_ticks
from shroudcam.values import ShroudcamError


@pytest.mark.parametrize(
    ("names", "ticks"),
    [
        ([], set()),
        (["none"], set()),
        (["cup", "CUP"], {"cup"}),
        ([" Wine  Glass ", "cell_phone", "TeddyBear"], {"wine glass", "cell phone", "teddy bear"}),
        (["Screens", "bystanders", "room", "person"], {"screens", "bystanders", "room", "person"}),
    ],
)
def test_case_and_spacing_do_not_matter(names, ticks):
    assert parse_ticks(names) == ticks


def test_every_tick_parses_to_itself():
    assert parse_ticks(TICKS) == set(TICKS)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["cupp"], "'cupp' is not .* 'cup'"),
        ([""], "'' is not"),
        (["Tatoos"], "'tattoos'"),
        (["none", "cup"], "cannot be combined"),
    ],
)
def test_what_cannot_be_hidden_is_refused(names, message):
    with pytest.raises(ShroudcamError, match=message):
        parse_ticks(names)


def test_rooms_are_matched_the_same_way():
    assert parse_room("Living_Room") == "living room"
    assert parse_room("CAFE") == "café"
    with pytest.raises(ShroudcamError, match="'bedroom'"):
        parse_room("bedrom")
