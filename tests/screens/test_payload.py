import hmac

import numpy as np
import pytest
import zxingcpp
from hypothesis import given, settings
from hypothesis import strategies as st

from shroudcam.app.screens.payload import PLACES, Edges, parse_tag, safe_digits, sensitive_digits
from shroudcam.app.screens.symbol import code_width, draw

KEY, NOW_S = bytes(range(16)), 1_800_000_042
EDGES = Edges(12.7, 0.6, 1.1, 99)


def test_the_format_stays_readable_by_a_paired_computer():
    signature = int(hmac.new(KEY, b"ScreenTag 1 safe 1800000042 5", "sha256").hexdigest(), 16)
    assert safe_digits(KEY, NOW_S + 0.9, 13.7) == "70425" + str(signature)[-12:]
    assert sensitive_digits({0, 3}, NOW_S, EDGES) == "71260190000000009"


def test_no_digit_of_a_safe_tag_can_be_changed():
    digits = safe_digits(KEY, NOW_S, 13.7)
    assert parse_tag(digits).is_good(KEY, NOW_S)
    for at in range(2, len(digits)):
        for other in set("0123456789") - {digits[at]}:
            assert not parse_tag(digits[:at] + other + digits[at + 1 :]).is_good(KEY, NOW_S)


@pytest.mark.parametrize("made_s", [1_800_000_098, 1_800_000_099, 1_800_000_100])
def test_freshness_survives_the_seconds_wrapping_round(made_s):
    tag = parse_tag(safe_digits(KEY, made_s, 10))
    assert [age for age in range(-300, 300) if tag.is_good(KEY, made_s + age)] == list(range(-2, 6))


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.frozensets(st.integers(0, 60)), st.integers(72, 300))
def test_any_tag_is_the_smallest_code_at_level_h_and_says_what_is_showing(showing, side):
    picture = draw(sensitive_digits(showing, NOW_S, EDGES), side)
    [code] = zxingcpp.read_barcodes(picture)
    assert (picture.shape, code.ec_level) == ((side, side), "H")
    assert np.ptp(np.flatnonzero(picture.min(axis=0) == 0)) + 1 == code_width(side)
    assert parse_tag(code.text).showing == {min(place, PLACES - 1) for place in showing}


@pytest.mark.parametrize("text", ["", "https://example.org", "7" * 17, "70" + "1" * 14, "70" + "٣" * 15])
def test_other_codes_are_no_tags(text):
    assert parse_tag(text) is None
