"""How large a tag must be for the camera to read it."""

import time
from pathlib import Path

import cv2
import numpy as np
import zxingcpp

from benchmarks.screens_views import FRAME, PAGE, PAGE_CORNERS, Page, View, film, hosts
from shroudcam.app.screens.payload import Edges
from shroudcam.app.screens.symbol import code_width, draw, read_codes
from shroudcam.app.screens.tagger import Verdict
from shroudcam.values import Image

SIDES_PX = (32, 40, 48, 56, 64, 80)  # the tag's shorter side in the 720p picture, margin included
_WIDEST_GLASS_PX = 760


def tagged_view(
    page: Image, host: tuple[Image, np.ndarray], side_px: int, key: bytes | None, now_s: float, seed: int
) -> tuple[View, str]:
    """The usual 120 px tag near a top corner, or a larger one where the screen would not fit the picture.

    Without a key, it says "sensitive".
    """
    photo, corners = host
    for size in (120, 168, 240, 336):
        left = PAGE.width - size - 48 if seed % 2 else 48
        square = np.array([[(left, 48), (left + size, 48), (left + size, 48 + size), (left, 48 + size)]], "f")
        [seen] = cv2.perspectiveTransform(square, cv2.getPerspectiveTransform(PAGE_CORNERS, corners))
        scale = side_px / np.linalg.norm(seen - np.roll(seen, 1, axis=0), axis=1).min()
        width_px = float(scale * np.linalg.norm(corners[1] - corners[0]))
        if width_px <= _WIDEST_GLASS_PX and scale * np.ptp(corners[:, 1]) < FRAME.height - 20:
            break
    middle = np.array([left, 48]) + size / 2
    edges = Edges(*np.concatenate([middle, PAGE - middle]) / code_width(size))
    digits, page = Verdict("", key=key).digits(now_s, edges), page.copy()
    page[48 : 48 + size, left : left + size] = draw(digits, size)[..., None]
    return film(page, photo, corners, width_px, seed), digits


def plain_texts(image: Image) -> list[str]:
    return [code.text for code in zxingcpp.read_barcodes(image, zxingcpp.BarcodeFormat.QRCode)]


def report_reading(data: Path, split: str, pages: list[Page], count: int) -> None:
    screens = list(hosts(data, split))
    print(f"| Side at 720p | Read, of {count} | zxing-cpp alone | With a phantom code | CPU |")
    for side_px in SIDES_PX:
        rows = []
        for number in range(count):
            seed, page = side_px * 1000 + number, cv2.imread(str(pages[number * 37 % len(pages)].path))
            view, digits = tagged_view(page, screens[number // 2 % len(screens)], side_px, b"key", seed, seed)
            start_s = time.process_time()
            texts = {code.text for code in read_codes(view.image)}
            time_s = time.process_time() - start_s
            rows.append(
                (
                    digits in texts,
                    digits in plain_texts(view.image),
                    digits in texts and len(texts) > 1,
                    time_s,
                )
            )
        read, plain, wrong, time_s = np.mean(rows, axis=0)
        print(f"| {side_px} px | {read:.1%} | {plain:.1%} | {wrong:.1%} | {time_s * 1000:.0f} ms |")


def report_photos(data: Path) -> None:
    """These have no payload labels: a photo counts when a code in it passes its error correction."""
    for folder in sorted((data / "qr").iterdir()):
        photos = [cv2.imread(str(path)) for path in sorted(folder.iterdir())]
        plain = sum(bool(plain_texts(photo)) for photo in photos)
        ours = sum(any(code.text for code in read_codes(photo)) for photo in photos)
        print(f"{folder.name}: of {len(photos)} photos, zxing-cpp alone reads {plain}, and Shroudcam {ours}")
