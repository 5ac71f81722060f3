"""The real SigLIP on drawn screens, and the bookkeeping that spares it."""

import inspect
import textwrap
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from skimage import data

from shroudcam.app.screens.content import ANYTHING, ticks_for
from shroudcam.app.screens.judge import ScreenJudge
from shroudcam.models.errors import ModelOutputError
from shroudcam.models.siglip import ImageEmbedder
from shroudcam.models.store import ModelStore
from shroudcam.values import Box, Instance

LEFT, RIGHT = (
    Instance.boxed("tv", 0.9, Box(0.05, 0.1, 0.45, 0.6)),
    Instance.boxed("laptop", 0.8, Box(0.55, 0.1, 0.95, 0.6)),
)
CAT = cv2.resize(data.chelsea()[..., ::-1], (512, 360))


def source_code():
    page = Image.new("RGB", (512, 360), "#1e1e1e")
    for row, line in enumerate(inspect.getsource(textwrap.dedent).splitlines()[14:42]):
        colour = ("#d4d4d4", "#569cd6", "#ce9178")[row % 3]
        ImageDraw.Draw(page).text((8, 13 * row), f"{row + 1:3}  {line}", colour, ImageFont.load_default(11))
    return np.asarray(page)[..., ::-1]


def desk(left=CAT, right=CAT):
    image = np.full((720, 1280, 3), 120, np.uint8)
    image[72:432, 64:576], image[72:432, 704:1216] = left, right
    return image


def ticks(judge, image, *instances):
    return [ANYTHING & set(item.scores) for item in judge.judge(image, instances, ANYTHING)]


@pytest.fixture(scope="module")
def siglip():
    return ImageEmbedder(ModelStore())


@pytest.fixture(scope="module")
def harmless(siglip):
    return siglip(CAT)


@pytest.fixture
def looks():
    return []


@pytest.fixture
def counted(harmless, looks):
    """Finds every screen harmless, and notes what it was shown."""
    return ScreenJudge(lambda: lambda picture: looks.append(picture) or harmless)


def test_code_is_hidden_and_a_photo_beside_it_is_not(siglip):
    judge = ScreenJudge(lambda: siglip)
    code, photo = ticks(judge, desk(left=source_code()), LEFT, RIGHT)
    assert "code screens" in code and "social media screens" not in code and not photo
    assert ticks(judge, desk(right=source_code()), LEFT, RIGHT)[0] == set()


def test_noise_and_a_restless_box_cost_no_second_look(counted, looks):
    noisy = np.random.default_rng(0).normal(desk(), 4).clip(0, 255).astype(np.uint8)
    ticks(counted, desk(), LEFT)
    assert ticks(counted, noisy, Instance.boxed("tv", 0.7, Box(0.055, 0.09, 0.46, 0.6))) == [set()]
    assert len(looks) == 1


def test_one_small_word_is_a_change(counted, looks):
    ticks(counted, desk(), LEFT)
    ticks(counted, cv2.putText(desk(), "pin", (300, 200), 0, 0.3, (255, 255, 255)), LEFT)
    assert len(looks) == 2


def test_a_fade_is_measured_from_the_picture_that_was_judged(counted, looks):
    for step in range(8):
        ticks(counted, cv2.add(desk(), (step,) * 3), LEFT)
    assert len(looks) == 2


def test_screens_over_the_budget_are_hidden_until_their_turn(counted):
    screens = [Instance.boxed("tv", 0.9 - n / 10, Box(n / 5, 0.1, n / 5 + 0.15, 0.4)) for n in range(5)]
    assert ticks(counted, desk(), *screens) == [set()] * 3 + [ANYTHING] * 2
    assert ticks(counted, desk(), *screens) == [set()] * 5


def test_a_tiny_or_mostly_blocked_screen_is_hidden_unseen(counted, looks):
    tiny, sitter = (
        Instance.boxed("cell phone", 0.5, Box(0.9, 0.9, 0.92, 0.99)),
        Instance.boxed("person", 0.9, Box(0.1, 0, 0.4, 1)),
    )
    assert ticks(counted, desk(), tiny, LEFT, sitter) == [ANYTHING, ANYTHING, set()] and not looks


def test_someone_in_front_is_painted_out_and_someone_on_the_screen_is_not(counted, looks):
    image = desk(left=255, right=255)
    image[200:, 100:220] = image[200:400, 800:920] = 0
    people = [
        Instance.boxed("person", 0.9, box) for box in (Box(0.07, 0.27, 0.18, 1), Box(0.62, 0.27, 0.72, 0.56))
    ]
    ticks(counted, image, LEFT, RIGHT, *people)
    assert [picture.min() > 200 for picture in looks] == [True, False]


def test_threads_never_get_each_others_verdicts(siglip, harmless):
    code = siglip(source_code())
    judge = ScreenJudge(lambda: lambda picture: harmless if picture.mean() > 80 else code)
    with ThreadPoolExecutor(2) as pool:
        verdicts = pool.map(lambda image: ticks(judge, image, LEFT), [desk(), desk(source_code())] * 20)
    assert [bool(verdict) for [verdict] in verdicts] == [False, True] * 20


def test_unsure_means_hidden_as_every_kind_that_is_possible():
    even = dict.fromkeys(("email", "chat", "social media", "document", "code"), 0.1)
    assert ticks_for(even | {"other": 0.5}) == ANYTHING
    torn = dict.fromkeys(even, 0.01) | {"chat": 0.77, "email": 0.1, "other": 0.1}
    assert ticks_for(torn) == {"chat screens", "email screens"}
    assert not ticks_for(dict.fromkeys(even, 0.02) | {"other": 0.9})


def test_nan_is_an_error():
    with pytest.raises(ModelOutputError):
        ticks(ScreenJudge(lambda: lambda _: np.full(768, np.nan)), desk(), LEFT)
