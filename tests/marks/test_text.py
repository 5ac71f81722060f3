import cv2
import numpy as np
import pytest
import zxingcpp
from skimage import data

from shroudcam.filters.cover import draw_cover
from shroudcam.filters.grid import area, as_mask, blank, likelihood, share
from shroudcam.models import text_lines
from shroudcam.models.text import TextFinder
from shroudcam.models.text_codes import codes_in
from shroudcam.values import Style, size_of


@pytest.fixture(scope="module")
def finder(store):
    return TextFinder(store)


def wall(width=960, height=540):
    return np.full((height, width, 3), 225, np.uint8)


def write(image, words, at, size):
    cv2.putText(image, words, at, (40, 30, 30), cv2.FontFace("sans"), size)
    return image


def turned(image, degrees):
    move = cv2.getRotationMatrix2D(np.divide(size_of(image), 2), degrees, 1)
    return cv2.warpAffine(image, move, size_of(image), borderMode=cv2.BORDER_REPLICATE)


def ink(image):
    return as_mask(image[..., 0] < 170)


def mask_of(found, image):
    return np.maximum.reduce([blank(size_of(image)), *(likelihood(item, size_of(image)) for item in found)])


def coded(kind, scale=3):
    symbol = zxingcpp.create_barcode("400638133393", getattr(zxingcpp.BarcodeFormat, kind))
    drawn, image = np.asarray(symbol.to_image(scale=scale)), wall()
    image[170 : 170 + drawn.shape[0], 300 : 300 + drawn.shape[1]] = np.minimum(drawn, 225)[..., None]
    return image


def outlined(image):
    mask = blank(size_of(image))
    for corners in codes_in(image):
        cv2.fillConvexPoly(mask, corners.astype(np.int32), 255)
    return mask


@pytest.mark.parametrize(
    ("words", "size", "degrees"),
    [("password hunter2", 11, 0), ("Salary 73105", 40, 35), ("Merger on Friday", 30, 90), ("PIN", 400, 0)],
)
def test_writing_of_any_size_and_slant_is_covered_whole(finder, words, size, degrees):
    image = turned(write(wall(), words, (200 if size > 100 else 380, 270 + size // 3), size), degrees)
    found = finder.find(image)
    assert share(ink(image), inside=mask_of(found, image)) == 1
    assert all(item.label == "text" and item.score >= 0.7 for item in found)


def test_neighbouring_lines_become_one_block_and_the_rest_stays(finder):
    image = write(wall(), "Visitor", (760, 480), 24)
    for line in range(4):
        write(image, "Quarterly revenue fell", (60, 80 + 32 * line), 22)
    found = finder.find(image)
    assert len(found) == 2
    assert area(mask_of(found, image)) < 0.15 * ink(image).size


@pytest.mark.parametrize("thorough", [False, True])
def test_a_photographed_page_is_covered(finder, thorough):
    page = cv2.cvtColor(data.page(), cv2.COLOR_GRAY2BGR)
    letters = as_mask(page[..., 0] < 0.6 * cv2.medianBlur(page[..., 0], 21))
    assert share(letters, inside=mask_of(finder.find(page, thorough=thorough), page)) > 0.99


def test_writing_across_the_seam_of_two_tiles_is_covered(finder):
    image = write(wall(2600, 120), "account 4471 2298 overdue", (round(text_lines.TILE / 1.29) - 150, 70), 24)
    assert share(ink(image), inside=mask_of(finder.find(image), image)) == 1


def test_a_paragraph_of_small_print_is_covered(finder):
    image = wall(1280, 720)
    for line in range(3):
        write(image, "account 4471 is overdue now", (600, 300 + 10 * line), 7)
    image = cv2.GaussianBlur(image, (0, 0), 0.5)
    assert share(as_mask(image[..., 0] < 200), inside=mask_of(finder.find(image), image)) == 1


def test_specks_that_nobody_could_read_are_left_alone(finder):
    large = write(wall(1280, 720), "terms and conditions apply to all", (100, 300), 32)
    image = wall(1280, 720)
    image[:60, :107] = cv2.resize(large, (107, 60), interpolation=cv2.INTER_AREA)
    assert finder.find(image) == []


def test_faces_and_plain_things_are_left_alone(finder, astronaut):
    for image in astronaut[20:200, 130:320], data.chelsea()[..., ::-1], data.coffee()[..., ::-1]:
        assert finder.find(image) == []


def test_a_lone_shape_on_a_plain_wall_is_not_a_letter(finder):
    image = cv2.circle(wall(), (480, 200), 70, (60, 70, 90), cv2.FILLED)
    cv2.ellipse(image, (480, 540), (170, 260), 0, 180, 360, (30, 150, 210), cv2.FILLED)
    assert finder.find(image) == []


@pytest.mark.parametrize("size", [(1, 1), (3, 700), (700, 3), (30, 30)])
def test_a_sliver_of_a_picture_is_no_error(finder, size):
    assert finder.find(wall(*size)) == []


@pytest.mark.parametrize("image", [np.zeros((40, 40), np.uint8), np.zeros((40, 40, 3)), wall(0, 0)])
def test_what_is_not_a_picture_is_refused(finder, image):
    with pytest.raises(ValueError, match="height × width × 3"):
        finder.find(image)


def test_a_covered_code_no_longer_reads(finder):
    image = coded("QRCode", 6)
    assert zxingcpp.read_barcodes(image)
    draw_cover(image, mask_of(finder.find(image), image), Style.BLUR, image.copy())
    assert not area(ink(image))


@pytest.mark.parametrize("degrees", [0, 40, 90])
@pytest.mark.parametrize("kind", ["QRCode", "DataMatrix", "Aztec", "PDF417", "Code128", "EAN13"])
def test_codes_are_outlined_whole(kind, degrees):
    image = turned(coded(kind), degrees)
    assert share(ink(image), inside=outlined(image)) > 0.99


def test_a_code_that_cannot_be_decoded_is_outlined_too():
    image = coded("QRCode", 8)
    image[275:375, 405:505] = image[275:375, 405:505][::-1, ::-1].copy()
    assert not zxingcpp.read_barcodes(image)
    assert share(ink(image), inside=outlined(image)) > 0.99


def test_blinds_are_not_a_bar_code():
    image = wall()
    image[100:400, 200:760][:, np.arange(560) % 10 < 5] = 40
    assert not area(outlined(image))
