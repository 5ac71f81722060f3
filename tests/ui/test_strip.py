from dataclasses import replace

from shroudcam.app.slate import slate
from shroudcam.app.status import State, Status
from shroudcam.ui.strip import Strip
from shroudcam.values import NO_ROOM, Size


def test_the_provider_is_named_and_a_fall_back_gives_its_cause_as_plain_text(qtbot):
    qtbot.addWidget(strip := Strip())
    status = Status(slate(Size(640, 360)), State.LIVE, provider="CUDA", gpu_problem=None)
    strip.sample(status)
    assert (strip.provider.text(), strip.provider.toolTip()) == ("CUDA", "")
    strip.sample(replace(status, provider="CPU", gpu_problem="CUDA failed (<half>)."))
    assert strip.provider.text() == "CPU (GPU failed)" and "&lt;half&gt;" in strip.provider.toolTip()


def test_strip_with_no_room_shows_name_and_plots_score(qtbot):
    qtbot.addWidget(strip := Strip())
    strip.sample(Status(slate(Size(640, 360)), State.LIVE, room=NO_ROOM, room_score=0.8))
    assert (strip.room.reading.text(), strip.room.history[-1]) == ("No recognisable room", 0.8)
