from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from shroudcam.models.matte import SelfieMatte


@pytest.mark.parametrize("size", [(256, 144), (1280, 720), (333, 217)])
def test_outlines_the_person_at_the_size_given(store, photos, size):
    matte = SelfieMatte(store)(cv2.resize(photos["astronaut"][:288], size))
    assert (matte.shape[::-1], matte.dtype) == (size, np.uint8)
    assert matte[int(size[1] * 0.4), int(size[0] * 0.44)] > 230
    assert matte[: size[1] // 4, int(size[0] * 0.7) :].mean() < 25


def test_a_matte_outlives_the_next_call(store, photos):
    outline = SelfieMatte(store)
    first = outline(cv2.resize(photos["astronaut"], (256, 144)))
    kept = first.copy()
    assert outline(np.zeros((144, 256, 3), np.uint8)).mean() < first.mean()
    np.testing.assert_array_equal(first, kept)


def test_concurrent_calls_return_the_same_mattes_as_serial_calls(store, photos):
    matte = SelfieMatte(store)
    images = [cv2.resize(photos["astronaut"][:height], (256, 144)) for height in (200, 288, 400, 512)]
    expected = [matte(image) for image in images]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(matte, images * 10)), expected * 10)
