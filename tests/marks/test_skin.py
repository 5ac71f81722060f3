import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shroudcam.filters.grid import share
from shroudcam.filters.skin import fill_skin, skin_of

TONES = {"pale": (190, 205, 238), "olive": (105, 145, 190), "brown": (60, 85, 130), "deep": (32, 42, 66)}
SIZES = [(1280, 720), (1920, 1080), (640, 480), (513, 289), (360, 480), (97, 61), (5, 3), (1, 1)]
tones = pytest.mark.parametrize("tone", TONES.values(), ids=TONES)


def arm(tone, wall=(200, 150, 90)):
    """Level across a 720p frame, with the masks of the arm and of a tattoo on it."""
    picture, body = np.full((720, 1280, 3), wall, np.uint8), np.zeros((144, 256), np.uint8)
    picture[300:450, 200:1000], body[60:90, 40:200] = tone, 255
    picture[350:400, 500:700] = 15
    tattoo = np.zeros_like(body)
    tattoo[70:80, 100:140] = 255
    return picture, body, tattoo


def gap(pixels, colour):
    return np.abs(pixels.astype(int) - colour).max()


@settings(max_examples=80, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(SIZES),
    st.sampled_from([None, (256, 144), (16, 9), (700, 333)]),
    st.booleans(),
    st.integers(0, 999),
)
def test_nothing_beneath_the_mask_is_read(size, mask_size, has_body, seed):
    random = np.random.default_rng(seed)
    mask = np.zeros((mask_size or size)[::-1], np.uint8)
    for _ in range(3):
        start, end = random.integers(mask.shape[::-1], size=(2, 2)).tolist()
        cv2.line(mask, start, end, int(random.integers(1, 256)), int(random.integers(1, len(mask) // 6 + 2)))
    one = random.integers(256, size=(*size[::-1], 3), dtype=np.uint8)
    beneath = cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST_EXACT)
    other = cv2.copyTo(~one, beneath, one.copy())
    for picture in one, other:
        fill_skin(picture, mask, body=np.full((144, 256), 255, np.uint8) if has_body else None)
    assert np.array_equal(one, other)


@tones
def test_a_tattoo_becomes_the_skin_around_it_and_nothing_else_changes(tone):
    picture, _, tattoo = arm(tone)
    before = picture.copy()
    fill_skin(picture, tattoo)
    assert gap(picture[300:450, 200:1000], tone) <= 2
    picture[320:430, 470:730] = before[320:430, 470:730]
    assert np.array_equal(picture, before)


def test_the_fill_follows_the_light_along_the_arm():
    lit = (np.linspace(0.5, 1.1, 1280)[None, :, None] * np.ones((720, 1, 1)) * TONES["olive"]).astype(
        np.uint8
    )
    picture = lit.copy()
    fill_skin(picture, arm(TONES["olive"])[2])
    assert gap(picture, lit) <= 4


@tones
@pytest.mark.parametrize("wall", [(200, 150, 90), (30, 30, 30), (245, 245, 245), (40, 40, 200)])
def test_clothes_and_background_on_the_outline_are_ignored(tone, wall):
    picture, _, sleeve = arm(tone, wall)
    sleeve[60:90, 100:140] = 255
    fill_skin(picture, sleeve)
    assert gap(picture[300:450, 500:700], tone) <= 8


def test_the_body_tells_skin_from_a_wall_of_another_skin_colour():
    picture, body, sleeve = arm(TONES["deep"], wall=TONES["pale"])
    sleeve[60:90, 60:180] = 255
    fill_skin(picture, sleeve, body=body)
    assert gap(picture[300:450, 300:900], TONES["deep"]) <= 3


def test_an_arm_with_no_bare_outline_takes_the_tone_of_the_face():
    picture, body, _ = arm((15, 15, 15))
    sleeve = body.copy()
    picture[50:200, 550:700], body[10:40, 110:140] = TONES["brown"], 255
    fill_skin(picture, sleeve, body=body)
    assert gap(picture[300:450, 200:1000], TONES["brown"]) <= 3


def test_two_people_each_keep_their_own_tone():
    picture, _, tattoos = arm(TONES["pale"])
    picture[500:700], tattoos[115:125, 100:140] = TONES["deep"], 255
    fill_skin(picture, tattoos)
    assert gap(picture[375, 600], TONES["pale"]) <= 2 and gap(picture[600, 600], TONES["deep"]) <= 2


def test_noise_does_not_make_the_fill_flicker():
    picture, _, sleeve = arm(TONES["brown"])
    sleeve[60:90, 100:140] = 255
    random, fills = np.random.default_rng(0), []
    for _ in range(5):
        noisy = cv2.add(picture, random.integers(12, size=picture.shape, dtype=np.uint8))
        fill_skin(noisy, sleeve)
        fills.append(noisy[375, 600])
    assert np.ptp(fills, axis=0).max() <= 3


def test_an_empty_mask_changes_nothing_and_a_full_one_leaves_nothing(astronaut):
    picture = astronaut.copy()
    fill_skin(picture, np.zeros((9, 16), np.uint8))
    assert np.array_equal(picture, astronaut)
    fill_skin(picture, np.full((9, 16), 255, np.uint8))
    assert gap(picture, picture[0, 0]) <= 1


@tones
@pytest.mark.parametrize("has_face", [True, False])
def test_skin_is_known_in_shade_and_told_from_clothes(tone, has_face):
    small = np.full((144, 256, 3), (150, 150, 150), np.uint8)
    small[100:, :80], small[100:, 80:160], small[100:, 160:] = (150, 80, 40), (30, 30, 190), (60, 140, 60)
    small[10:20, 100:140] = 20  # hair
    small[20:60, 100:140], small[70:90, 20:90] = tone, np.multiply(tone, 0.65)
    face, truth = np.zeros((2, 144, 256), np.uint8)
    face[10:60, 100:140] = 255 * has_face
    truth[20:60, 100:140] = truth[70:90, 20:90] = 255
    found = skin_of(small, face)
    assert share(truth, inside=found) == share(found, inside=truth) == 1
