from types import SimpleNamespace

import pytest

from shroudcam.filters.lookahead.footage import with_keys
from shroudcam.filters.lookahead.rooms import RoomTimeline
from shroudcam.values import Size


@pytest.mark.parametrize(
    ("count", "fps", "size", "keys"),
    [
        (0, 30, (1280, 720), []),
        (1, 30, (1280, 720), [0]),
        (70, 30, (1280, 720), [0, 30, 60, 69]),
        (130, 240, (1280, 720), [0, 60, 120, 129]),
        (20, 30, (7680, 4320), [0, 8, 16, 19]),
    ],
)
def test_key_frames_bound_both_time_and_memory(count, fps, size, keys):
    pictures = (SimpleNamespace(time_s=index / fps) for index in range(count))
    assert [index for index, (_, is_key) in enumerate(with_keys(pictures, Size(*size))) if is_key] == keys


def test_the_buffers_verdict_reaches_back_to_the_start_of_the_view_and_no_further():
    rooms, odd = RoomTimeline(), {"kitchen": 0.6, "office": 0.4, "bathroom": 0.0}
    sure = {"kitchen": 1.0, "office": 0.0, "bathroom": 0.0}
    assert rooms.at(0) is None
    rooms.add({"bathroom": 1.0}, 0, is_new_view=True)
    for time_s, look in ((1, odd), (2, sure), (3, sure)):
        rooms.add(look, time_s, is_new_view=time_s == 1)
    assert [rooms.at(time_s) for time_s in (0.5, 1, 9)] == [{"bathroom"}, {"kitchen"}, {"kitchen"}]
