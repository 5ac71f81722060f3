import numpy as np
import pytest

from shroudcam.media.sizes import STANDARD_SIZES, fit, standard_size
from shroudcam.values import Size
from tests.media.clips import alike, card


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        *((size, size) for size in STANDARD_SIZES),
        ((853, 480), (960, 540)),
        ((720, 1280), (1280, 720)),
        ((320, 240), (640, 480)),
        ((3840, 2160), (1920, 1080)),
    ],
)
def test_standard_size(size, expected):
    assert standard_size(Size(*size)) == expected


def test_an_image_that_fits_is_not_copied():
    image = card()
    assert fit(image, Size(96, 64)) is image


def test_a_portrait_keeps_its_shape_between_bars():
    fitted = fit(card(90, 160), Size(640, 480))
    assert alike(fitted[:, 185:455], card(270, 480))
    assert not fitted[:, :185].any() and not fitted[:, 455:].any()


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 1), (481, 853)])
def test_any_shape_fits(shape):
    assert fit(np.ones((*shape, 3), np.uint8), Size(640, 360)).shape == (360, 640, 3)
