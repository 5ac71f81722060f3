"""A hidden room contributes nothing to the output."""

from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from shroudcam.filters import compose
from shroudcam.filters.cover import SOLID_BGR
from shroudcam.filters.lookahead.paint import Cover, Painter
from shroudcam.filters.rules import Rules
from shroudcam.values import Box, Size, Style
from tests.filters.stage import HEIGHT, WIDTH, Stage, presenter, texture

BYSTANDERS, ROOM = frozenset({"bystanders"}), frozenset({"room"})
ZONE = Box(0.02, 0.1, 0.25, 0.9)
LEFT_OF_PRESENTER = np.s_[:, :170]


def is_flat(image):
    return bool((image[LEFT_OF_PRESENTER] == SOLID_BGR).all())


def assert_room_stays_flat(stage, frame_count=90):
    outputs = []
    for _ in range(frame_count):
        stage.play()
        outputs += [] if stage.output is None else [stage.output]
    assert len(outputs) > frame_count / 2
    assert all(map(is_flat, outputs))


@pytest.mark.parametrize("style", Style)
@pytest.mark.parametrize("rooms", [{"bathroom": 1.0}, None], ids=["bathroom", "unknown room"])
def test_room_rule_hides_room_and_zones_in_every_style(style, rooms):
    rules = Rules(BYSTANDERS, {"bathroom": ROOM}, style, zones=(Box(0, 0, 0.1, 0.5),), live_zones=(ZONE,))
    stage = Stage(rules, [me := presenter()], rooms=rooms)
    assert_room_stays_flat(stage)
    assert stage.shown(me) > 0.9


@pytest.mark.parametrize("style", [Style.BLUR, Style.ERASE, Style.SOLID])
def test_room_hidden_everywhere_is_flat_in_source_independent_styles(style):
    assert_room_stays_flat(Stage(Rules(ROOM, style=style, live_zones=(ZONE,)), [presenter()]))


def test_room_hidden_everywhere_is_blurred_in_gaussian_style_without_live_zone():
    stage = Stage(Rules(ROOM, style=Style.GAUSSIAN, live_zones=(ZONE,)), [presenter()])
    stage.play(60)
    room, output = stage.room[LEFT_OF_PRESENTER], stage.output[LEFT_OF_PRESENTER]
    assert output.mean() == pytest.approx(room.mean(), abs=10)
    assert output.std() < room.std() / 3


@pytest.mark.parametrize("style", [Style.BLUR, Style.GAUSSIAN])
def test_suspected_private_moment_hides_verified_room(style):
    stage = Stage(Rules(BYSTANDERS, style=style, situations=frozenset({"shower"})), [me := presenter()])
    stage.play(60)
    stage.situation, me.x, me.width = "shower", 260, 240
    for _ in range(120):
        stage.play()
        if stage.pipeline.covers_presenter:
            break
    assert stage.pipeline.covers_presenter
    assert is_flat(stage.output)


def test_hidden_room_does_not_reappear_after_camera_moves_to_another_room():
    stage = Stage(Rules(BYSTANDERS, {"bathroom": ROOM}), [presenter()], rooms={"bathroom": 1.0})
    stage.room = texture(0, (230, 40, 40), grain=12)
    stage.play(90)
    stage.room = texture(5, (150, 150, 150), grain=12)
    stage.set_rules(by_room={})
    for _ in range(30):
        stage.play()
        blue, _, red, _ = cv2.mean(stage.output[LEFT_OF_PRESENTER])
        assert blue - red < 20


def test_compositor_with_new_rules_each_frame_resizes_each_backdrop_once(monkeypatch):
    create_background = Mock(wraps=compose.create_replacement_background)
    monkeypatch.setattr(compose, "create_replacement_background", create_background)
    stage = Stage(Rules(ROOM), [presenter()])
    for color_bgr in ((200, 30, 30), (30, 200, 30)):
        backdrop_bgr = np.full((90, 160, 3), color_bgr, np.uint8)
        for _ in range(40):
            stage.set_rules(backdrop_bgr=backdrop_bgr)  # the engine creates a `Rules` for each frame
            stage.play()
        assert (stage.output[LEFT_OF_PRESENTER] == color_bgr).all()
    assert create_background.call_count == 2


@pytest.mark.parametrize("style", Style)
def test_file_painter_keeps_zone_in_hidden_room_flat(style):
    empty_mask = np.zeros((144, 256), np.uint8)
    painter = Painter(Rules(ROOM, style=style, zones=(ZONE,)), Size(WIDTH, HEIGHT))
    assert is_flat(painter.paint(texture(0, (150, 150, 150)), Cover(empty_mask, shown=empty_mask)))
