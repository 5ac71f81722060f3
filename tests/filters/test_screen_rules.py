"""Screens that are hidden only for what they show."""

from shroudcam.filters.rules import Rules
from tests.filters.stage import Actor, Stage, cup, presenter

EMAIL = "email screens"


def show(screen, *, email):
    screen.seed, screen.also = screen.seed + 1, (EMAIL,) * email
    screen.colour_bgr = (235, 235, 235) if email else (40, 120, 20)


def test_a_screen_is_shown_until_it_turns_to_email_and_returns_afterwards():
    screen = Actor("tv", (40, 120, 20), 50, 90, 136, 100)  # it reaches into the presenter's live margin
    stage = Stage(Rules(frozenset({EMAIL})), [screen, presenter()])
    stage.play(60)
    assert stage.shown(screen) > 0.8
    show(screen, email=True)
    for _ in range(120):
        stage.play()
        assert stage.shown(screen) == 0
    show(screen, email=False)
    stage.play(20 * 30)
    assert stage.shown(screen) > 0.8


def test_a_held_screen_is_covered_whatever_it_shows_since_it_would_be_live():
    phone = Actor("cell phone", (40, 200, 40), 230, 300, 50, 60, seed=3)
    stage = Stage(Rules(frozenset({EMAIL})), [presenter(), phone])
    stage.play(60)
    for _ in range(150):
        phone.y = max(phone.y - 10, 190)
        stage.play()
        assert stage.shown(phone) < 0.05


def test_a_screen_that_is_in_the_hand_from_the_start_is_covered_too():
    phone = Actor("cell phone", (40, 200, 40), 230, 190, 50, 60, seed=3)
    stage = Stage(Rules(frozenset({EMAIL})), [presenter(), phone])
    stage.one_person = True
    for _ in range(45):
        stage.play()
        assert stage.shown(phone) < 0.05


def test_a_fit_screen_does_not_free_a_ticked_thing_in_front_of_it_that_the_detector_has_lost():
    screen, thing = Actor("tv", (120, 60, 20), 20, 90, 150, 130), cup(60, 130)
    stage = Stage(Rules(frozenset({EMAIL, "cup"})), [screen, thing, presenter()])
    stage.play(60)
    thing.score = 0
    for _ in range(20):
        stage.index += 45  # the stage's clock, which spares frames
        stage.play(12)
        assert stage.shown(thing) == 0
