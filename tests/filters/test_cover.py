import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shroudcam.filters.cover import draw_cover
from shroudcam.filters.grid import box_mask, grid_for
from shroudcam.filters.stencil import blend
from shroudcam.values import Box, Size, Style

SIZES = [Size(640, 360), Size(640, 480), Size(853, 481), Size(360, 640), Size(97, 61)]
shares = st.floats(0, 1)
boxes = st.builds(lambda a, b, c, d: Box(min(a, c), min(b, d), max(a, c), max(b, d)), *[shares] * 4)


def noise(size, seed):
    return np.random.default_rng(seed).integers(0, 256, (size.height, size.width, 3), np.uint8)


def covered(image, mask, style):
    picture = image.copy()
    draw_cover(picture, mask, style, image)
    return picture


@pytest.mark.parametrize("style", [Style.BLUR, Style.ERASE, Style.SOLID])
@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(size=st.sampled_from(SIZES), places=st.lists(boxes, min_size=1, max_size=3), seed=st.integers(0, 99))
def test_frames_that_differ_only_beneath_the_mask_give_identical_bytes(style, size, places, seed):
    mask = np.maximum.reduce([box_mask(box, grid_for(size)) for box in places])
    beneath = cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST_EXACT)
    one = noise(size, seed)
    other = cv2.copyTo(noise(size, seed + 1), beneath, one.copy())
    assert covered(one, mask, style).tobytes() == covered(other, mask, style).tobytes()


@pytest.mark.parametrize("style", Style)
def test_every_style_removes_the_detail_and_leaves_the_rest_alone(style):
    size = SIZES[0]
    image = noise(size, 0)
    picture = covered(image, box_mask(Box(0.4, 0.4, 0.6, 0.6), grid_for(size)), style)
    assert picture[150:210, 260:380].std(axis=(0, 1)).max() < 10
    assert np.array_equal(picture[:120], image[:120])


def test_pixelate_is_at_most_four_cells_across():
    size = SIZES[0]
    ramp = cv2.merge([np.tile(np.linspace(0, 255, size.width).astype(np.uint8), (size.height, 1))] * 3)
    row = covered(ramp, box_mask(Box(0.2, 0.4, 0.8, 0.6), grid_for(size)), Style.PIXELATE)[180, 130:510, 0]
    assert (np.bincount(row) > 5).sum() == 4


@pytest.mark.parametrize("size", SIZES)
def test_blending_by_tiles_equals_blending_everything(size):
    base, layer = noise(size, 0), noise(size, 1)
    alpha = cv2.blur(box_mask(Box(0.3, 0.2, 1, 0.7), grid_for(size)), (7, 7))
    weight = cv2.resize(alpha, size)[..., None] / 255
    expected = layer * weight + base * (1 - weight)
    blend(base, layer, alpha)
    assert np.abs(base - expected).max() <= 1
