"""Render pages with Chromium, and show them on the real screens in COCO photos as a 720p webcam would."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks import screens_harmless, screens_private
from benchmarks.screens_kit import FONTS, Kit, div
from shroudcam.values import Box, Image, Size

PAGE, FRAME = Size(1440, 900), Size(1280, 720)
PAGE_CORNERS = np.array([(0, 0), (PAGE.width, 0), PAGE, (0, PAGE.height)], np.float32)
HARMLESS = "other"
_ACROSS, _DOWN = 3, 5
_QUIET = ("disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-sync")


class Page(NamedTuple):
    kind: str
    layout: str
    path: Path


class View(NamedTuple):
    image: Image
    glass: Box


def pages(data: Path, split: str, folder: Path) -> list[Page]:
    """Half are sensitive. The splits share no photo, and no layout but a bare photo and a dark screen."""
    is_tuning = split == "tuning"
    plan = [
        (kind, layout, number)
        for kind, layouts in screens_private.LAYOUTS.items()
        for layout in (layouts[:2] if is_tuning else layouts[2:])
        for number in range(7 if is_tuning else 8)
    ]
    harmless = screens_harmless.TUNING if is_tuning else screens_harmless.HELD_BACK
    plan += [
        (HARMLESS, layout, number) for layout in harmless for number in range(len(plan) // len(harmless))
    ]
    photos = sorted((data.resolve() / "coco/train/images").iterdir())[is_tuning::2]
    made, missing = [], {}
    for kind, layout, number in plan:
        made.append(page := Page(kind, layout.__name__, folder / f"{split}-{layout.__name__}-{number}.jpg"))
        if not page.path.exists():
            kit = Kit(page.path.name, photos)
            font = f"font:{kit.number(13, 18)}px {kit.pick(FONTS)};position:relative;overflow:hidden"
            missing[page.path] = div(f"width:{PAGE.width}px;height:{PAGE.height}px;{font}", layout(kit))
    paths = list(missing)
    for start in range(0, len(paths), _ACROSS * _DOWN):
        _render({path: missing[path] for path in paths[start : start + _ACROSS * _DOWN]})
    return made


def _render(batch: dict[Path, str]) -> None:
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        raise SystemExit("Rendering the pages needs Chromium on the PATH.")
    with tempfile.TemporaryDirectory() as scratch:
        sheet, shot = Path(scratch, "sheet.html"), Path(scratch, "sheet.png")
        style = (
            f"*{{box-sizing:border-box}}body{{margin:0;display:grid;grid:auto/repeat({_ACROSS},max-content)}}"
        )
        sheet.write_text(
            f"<!doctype html><meta charset=utf-8><style>{style}</style>{''.join(batch.values())}", "utf-8"
        )
        flags = [*_QUIET, "disable-component-update", "headless", "hide-scrollbars", f"screenshot={shot}"]
        flags += [
            f"user-data-dir={scratch}/user",
            f"window-size={PAGE.width * _ACROSS},{PAGE.height * _DOWN + 200}",
        ]
        flags += ["no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        subprocess.run(
            [browser, *(f"--{flag}" for flag in flags), sheet.as_uri()], check=True, capture_output=True
        )
        whole = cv2.imread(str(shot))
    for number, path in enumerate(batch):
        top, left = number // _ACROSS * PAGE.height, number % _ACROSS * PAGE.width
        cv2.imwrite(str(path), whole[top : top + PAGE.height, left : left + PAGE.width])


def hosts(data: Path, split: str) -> Iterator[tuple[Image, NDArray[np.float32]]]:
    for host in json.loads((Path(__file__).parent / "scenes/screens.json").read_text("utf-8"))[split]:
        yield cv2.imread(str(data / host["photo"])), np.array(host["corners"], np.float32)


def film(page: Image, photo: Image, corners: NDArray[np.float32], width_px: float, seed: int) -> View:
    """The photo is framed so that the top edge of the glass is `width_px` long."""
    random = np.random.default_rng(seed)
    scale = width_px / float(np.linalg.norm(corners[1] - corners[0]))
    low, high = corners.min(axis=0) * scale, corners.max(axis=0) * scale
    slack = np.maximum(np.subtract(FRAME, high - low), 10)
    shift = slack * random.uniform((0.2, 0.1), (0.8, 0.5)) - low
    framing = np.array([[scale, 0, shift[0]], [0, scale, shift[1]]])
    scene = cv2.warpAffine(photo, framing, FRAME, borderValue=cv2.mean(photo))
    placed = (corners * scale + shift).astype(np.float32)
    from_page = cv2.getPerspectiveTransform(PAGE_CORNERS, placed)

    # A lit panel has no true black, often burns out, and differs in colour from the room's light.
    gain = random.uniform(0.6, 1.15) * random.uniform(0.9, 1.05, 3)
    lit = cv2.transform(page, np.column_stack([np.diag(gain), np.full(3, random.uniform(5, 35))]))
    lit = cv2.GaussianBlur(lit, (0, 0), 0.3 * PAGE.width / width_px)  # each sensor pixel averages several
    cv2.warpPerspective(lit, from_page, FRAME, scene, borderMode=cv2.BORDER_TRANSPARENT)
    scene = cv2.GaussianBlur(scene, (0, 0), random.uniform(0.5, 1.2))
    cv2.setRNGSeed(seed)
    noise = cv2.randn(np.empty(scene.shape, np.int16), (0, 0, 0), (random.uniform(1, 5),) * 3)
    scene = cv2.add(scene, noise, dtype=cv2.CV_8U)
    packed = cv2.imencode(".jpg", scene, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(65, 91))])[1]
    glass = np.concatenate([placed.min(axis=0) / FRAME, placed.max(axis=0) / FRAME]).clip(0, 1)
    return View(cv2.imdecode(packed, cv2.IMREAD_COLOR), Box(*glass.tolist()))
