from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage import data

from shroudcam.filters.grid import above, area, blank, box_mask, grow, likelihood, share
from shroudcam.filters.skin import fill_skin
from shroudcam.models import tattoos
from shroudcam.models.dino import Dino, Features
from shroudcam.models.errors import ModelOutputError
from shroudcam.models.faces import FaceFinder
from shroudcam.models.tattoo_skin import shows_skin
from shroudcam.models.tattoo_views import second_views, views_of
from shroudcam.models.tattoos import TattooFinder
from shroudcam.values import WHOLE_FRAME, Box, Instance, Size, size_of
from training import tattoo_data

FRAME = Size(1280, 720)
DATA = Path(__file__).parents[3] / "shared" / "data"


@pytest.fixture(scope="module")
def finder(store):
    dino = Dino(store)
    return TattooFinder(lambda: dino, store)


def person(*corners, score=0.9):
    return Instance({"person": score}, Box(*corners), np.full((1, 1), 255, np.uint8), Box(*corners))


def mask_of(found, image):
    size = size_of(image)
    return np.maximum.reduce([blank(size), *(above(likelihood(item, size), 127) for item in found)])


def inked(image, at, size):
    """With the mask of the ink."""
    ink = blank(size_of(image))
    cv2.putText(ink, "Amor", at, 255, cv2.FontFace("italic"), size, 600)
    return (image * (1 - 0.75 * cv2.blur(ink, (2, 2))[..., None] / 255)).astype(np.uint8), above(ink, 127)


def measure_ink_contrast(image, ink):
    """Return how much darker the strokes are than the pixels next to them, in 8-bit levels."""
    return image[grow(ink, 3) > ink].mean() - image[ink > 0].mean()


@pytest.fixture
def portrait(astronaut):
    return cv2.resize(astronaut[20:260, 110:350], (480, 480), interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize("light", [1.0, 0.45])
def test_ink_on_a_neck_is_found_and_painted_over(finder, portrait, light):
    long_necked = np.vstack([portrait[:315], cv2.resize(portrait[315:322], (480, 90)), portrait[322:397]])
    bare = (long_necked * light).astype(np.uint8)
    image, ink = inked(bare, (192, 375), 32)
    found = finder.find(image, [person(0.05, 0.0, 0.95, 1.0)])
    assert [item.label for item in found] == ["tattoos"] and found[0].score >= 0.7
    mask = mask_of(found, image)
    assert share(ink, inside=mask) > 0.9 and area(mask) < 0.08 * mask.size
    contrast_before = measure_ink_contrast(image, ink)
    fill_skin(image, mask)
    assert abs(measure_ink_contrast(image, ink)) < 0.1 * contrast_before
    # The neck is part lit and part shaded, so any tone within its range is a valid fill.
    darkest, lightest = np.percentile(bare[345:385, 165:280], [5, 95], axis=(0, 1))
    fill_colour = image[ink > 0].mean(axis=0)
    assert (darkest < fill_colour).all() and (fill_colour < lightest).all()


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the sample photos in ../shared")
def test_close_ups_of_unseen_tattoos_are_covered_though_nobody_is_found(finder):
    for one in list(tattoo_data.tattooed(DATA, "validation"))[:3]:
        assert share(one.mask(), inside=mask_of(finder.find(one.image_bgr, []), one.image_bgr)) > 0.5


@pytest.mark.parametrize("tone", [(170, 190, 230), (32, 42, 66)])
def test_skin_shows_between_the_lines_of_a_tattoo_but_not_of_a_print(tone):
    face, ink = np.full((20, 20, 3), tone, np.uint8), [(20, 20, 20)] * 7
    tattoo, grey_print = (
        np.array(ink + [ground] * 3, np.uint8) for ground in (np.multiply(tone, 0.7), [180] * 3)
    )
    assert shows_skin(tattoo, [face]) and not shows_skin(grey_print, [face])
    assert shows_skin(grey_print, [])


def test_a_face_badges_and_writing_on_clothes_are_left_alone(finder, astronaut):
    assert finder.find(inked(astronaut, (60, 330), 44)[0], [person(0.03, 0.03, 0.72, 1.0)]) == []


def test_fur_and_wood_in_skin_colours_are_no_tattoos(finder):
    assert finder.find(data.chelsea()[..., ::-1], []) == []
    assert finder.find(data.coffee()[..., ::-1], []) == []


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 900, 3), (900, 2, 3)])
def test_a_sliver_of_a_picture_is_no_error(finder, shape):
    assert finder.find(np.full(shape, 128, np.uint8), [person(0.5, 0.5, 0.5, 0.5), person(0, 0, 1, 1)]) == []


def scripted(store, monkeypatch, odds_of):
    """A finder whose head gives each patch the odds that its colour asks for."""
    monkeypatch.setattr(tattoos, "TattooHead", lambda: odds_of)
    return TattooFinder(lambda: lambda image, grid: Features(None, cv2.resize(image, grid)), store)


@pytest.mark.parametrize(("odds", "is_covered"), [(0.5, False), (4.0, True)])
def test_a_face_is_spared_unless_it_is_itself_a_tattoo(store, monkeypatch, portrait, odds, is_covered):
    portrait[400:] = 0
    finder = scripted(store, monkeypatch, lambda patches: np.where(patches.any(axis=2), odds, 5).astype("f"))
    face = box_mask(FaceFinder(store).find(portrait)[0], size_of(portrait))
    assert share(face, inside=mask_of(finder.find(portrait, []), portrait)) == pytest.approx(
        float(is_covered), abs=0.05
    )


def test_a_crack_in_a_tattoo_is_closed_and_a_faint_mark_is_dropped(store, monkeypatch):
    image = np.zeros((360, 640, 3), np.uint8)
    image[100:260, 100:300], image[:, 192:208], image[100:260, 450:550] = 255, 0, 140
    finder = scripted(store, monkeypatch, lambda patches: patches[..., 0] / np.float32(25) - 5)
    mask = mask_of(finder.find(image, []), image)
    assert mask[130:230, 120:280].all() and not mask[:, 400:].any()


def test_features_that_are_not_numbers_are_an_error(store, portrait):
    broken = Features(None, np.full((8, 8, 384), np.nan, np.float32))
    with pytest.raises(ModelOutputError):
        TattooFinder(lambda: lambda image, grid: broken, store).find(portrait, [])


def test_the_whole_picture_is_always_looked_at_and_people_more_closely():
    assert [view.box for view in views_of([person(0.1, 0.1, 0.3, 0.9, score=0.2)], FRAME)] == [WHOLE_FRAME]
    people = [person(0.1, 0.3, 0.3, 1), person(0.25, 0.2, 0.5, 1), person(0.8, 0.4, 0.9, 0.9)]
    whole, pair, single = views_of(people, FRAME)
    assert whole.box == WHOLE_FRAME and pair.box.x0 < 0.1 and pair.box.x1 > 0.5 and 0.75 < single.box.x0 < 0.8


def test_a_second_look_is_taken_only_where_it_shows_more():
    views = views_of([], FRAME)
    assert len(second_views([Box(0.5, 0.5, 0.55, 0.6)], views, FRAME)) == 1
    assert second_views([Box(0.1, 0.1, 0.9, 0.9)], views, FRAME) == []


def test_faces_are_found_where_they_are(store, astronaut):
    faces = FaceFinder(store)
    (box,) = faces.find(np.hstack([np.zeros((512, 256, 3), np.uint8), astronaut]))
    assert np.multiply(box, (768, 512) * 2) == pytest.approx((430, 68, 532, 170), abs=15)
    assert faces.find(data.coffee()[..., ::-1]) == []
