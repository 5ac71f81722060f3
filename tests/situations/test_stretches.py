from math import inf

import pytest

from shroudcam.filters.stretches import private_stretches

NAMES = {".": "ordinary", "s": "shower", "d": "dressing", "z": "sleeping"}


@pytest.mark.parametrize(
    ("checks", "every_s", "expected"),
    [
        ("", 1, []),
        ("....zzz..", 1, []),
        ("....s....", 1, []),
        ("....ss...", 1, [(2, 7, "shower")]),
        ("..s..dd..d..", 1, [(0, 11, "dressing")]),
        ("ss.......dd", 1, [(-inf, 3, "shower"), (7, inf, "dressing")]),
        ("..s..", 5, [(4, 16, "shower")]),
        ("d", 1, [(-inf, inf, "dressing")]),
    ],
)
def test_cover_runs_from_before_the_last_clean_check_to_after_the_next(checks, every_s, expected):
    results = [(index * every_s, {NAMES[letter]: 1.0}) for index, letter in enumerate(checks)]
    assert private_stretches(reversed(results), {"shower", "dressing"}) == expected
