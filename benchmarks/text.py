"""What OCR engines and code readers still read after `--hide text`: python -m benchmarks.text DATA WORK

Needs the tesseract program, the fonts in text_scenes.py and, for the second reader, the rapidocr package.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import zxingcpp

from benchmarks import text_scenes
from benchmarks.text_scenes import CODES, FRAME, KINDS, PRINT, Scene
from shroudcam.filters.grid import area, blank, box_mask, grid_for, likelihood, share
from shroudcam.models.faces import FaceFinder
from shroudcam.models.store import ModelStore
from shroudcam.models.text import TextFinder
from shroudcam.values import Image, Size, size_of
from training.files import read

type Reading = list[tuple[str, float]]  # each piece of text, and the reader's confidence from 0 to 1
SURE = 0.8  # in the input. In the output a word counts at any confidence
FONT_SIZES_PX = 3, 4, 5, 6, 7, 8, 10


def tesseract(image: Image) -> Reading:
    png = cv2.imencode(".png", cv2.resize(image, None, fx=1.5, fy=1.5, interpolation=cv2.INTER_CUBIC))[1]
    command = ["tesseract", "-", "-", "--psm", "11", "tsv"]
    alone = os.environ | {"OMP_THREAD_LIMIT": "1"}
    table = subprocess.run(command, input=png.tobytes(), capture_output=True, check=True, env=alone).stdout
    return [
        (row[11], float(row[10]) / 100)
        for row in (line.split("\t") for line in table.decode().splitlines()[1:])
    ]


@cache
def _rapidocr() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"})


def rapidocr(image: Image) -> Reading:
    result = _rapidocr()(image)
    return list(zip(getattr(result, "txts", None) or (), getattr(result, "scores", None) or (), strict=True))


def zxing(image: Image) -> Reading:
    return [(code.text, 1.0) for code in zxingcpp.read_barcodes(image)]


def opencv(image: Image) -> Reading:
    texts = (
        *cv2.QRCodeDetector().detectAndDecodeMulti(image)[1],
        *cv2.barcode.BarcodeDetector().detectAndDecodeMulti(image)[1],
    )
    return [(text, 1.0) for text in texts if text]


def words_read(reader: Callable[[Image], Reading], image: Image, work: Path, least: float = 0.0) -> set[str]:
    """Three letters or digits at least. Readings are kept, since readers are slow."""
    kept = work / "readings" / f"{reader.__name__}-{hashlib.sha1(image.tobytes()).hexdigest()}.json"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(reader(image)), "utf-8")
    texts = [text.lower() for text, confidence in json.loads(kept.read_text("utf-8")) if confidence >= least]
    return set(texts if reader in (zxing, opencv) else re.findall(r"[a-z0-9]{3,}", " ".join(texts)))


def rooms_in(data: Path) -> list[Path]:
    return sorted((data / "rooms/house").glob("*/*"))


def scenes(data: Path, photos: Path, count: int, seed: int) -> Iterator[tuple[str, Scene]]:
    random, rooms = np.random.default_rng(seed), rooms_in(data)
    for kind, make in KINDS.items():
        yield from ((kind, make(random, read(random.choice(rooms)))) for _ in range(count))
    for kind in CODES * count:
        yield "codes", text_scenes.code(random, read(random.choice(rooms)), kind)
    yield from (
        ("code photos", Scene(read(path), frozenset())) for path in sorted((data / "qr").glob("*/*.jpg"))
    )
    yield from (("COCO", Scene(read(path), frozenset())) for path in sorted(photos.iterdir()))


def leaks(data: Path, photos: Path, work: Path, count: int, seed: int) -> None:
    source, target = work / f"in-{seed}", work / f"out-{seed}-{time.time_ns()}"
    source.mkdir(parents=True, exist_ok=True)
    cases = []
    for index, (kind, scene) in enumerate(scenes(data, photos, count, seed)):
        for reader in (zxing, opencv) if "code" in kind else (tesseract, rapidocr):
            before = words_read(reader, scene.image_bgr, work, SURE)
            if before := before & scene.words if scene.words else before:
                cv2.imwrite(str(source / f"{index}.png"), scene.image_bgr)
                cases.append((kind, reader, f"{index}.png", before))
    subprocess.run(
        [sys.executable, "-m", "shroudcam", "filter", source, target, "--hide", "text", "--force"],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    totals: dict[tuple[str, str], list[int]] = {}
    for kind, reader, name, before in cases:
        if left := before & words_read(reader, read(target / name), work):
            print(f"{reader.__name__} still reads {sorted(left)} in {name}")
        total = totals.setdefault((kind, reader.__name__), [0, 0])
        total[:] = total[0] + len(before), total[1] + len(left)
    print("| Pictures | Reader | Read before | Read after |\n|---|---|---|---|")
    for (kind, name), (before_count, after_count) in totals.items():
        print(f"| {kind} | {name} | {before_count} | {after_count} |")


def sizes(work: Path, finder: TextFinder, seed: int) -> None:
    random, wall = np.random.default_rng(seed), np.full((FRAME.height, FRAME.width, 3), 150, np.uint8)
    print("| Font size, px | Words read when enlarged 4× | Sheets covered |\n|---|---|---|")
    for font_px in FONT_SIZES_PX:
        shares, covered = [], []
        for _ in range(6):
            sheet = text_scenes.written(random, Size(16 * font_px, 5 * font_px), font_px, PRINT)
            image = text_scenes.placed(random, wall, sheet, most_turn=5).image_bgr
            x, y, width, height = cv2.boundingRect(
                cv2.inRange(cv2.absdiff(image, wall), (20,) * 3, (255,) * 3)
            )
            close = cv2.resize(
                image[y : y + height, x : x + width], None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC
            )
            close = cv2.copyMakeBorder(close, *[200] * 4, cv2.BORDER_CONSTANT, value=(150,) * 3)
            words = words_read(rapidocr, close, work) | words_read(tesseract, close, work)
            shares.append(len(words & sheet.words) / len(sheet.words))
            covered.append(
                any(likelihood(item, FRAME)[y + height // 2, x + width // 2] for item in finder.find(image))
            )
        print(f"| {font_px} | {np.mean(shares):.0%} | {sum(covered)} of {len(covered)} |")


def false_hits(data: Path, finder: TextFinder, faces: FaceFinder) -> None:
    def cover(image: Image) -> Image:
        grid = grid_for(size_of(image))
        return np.maximum.reduce([blank(grid), *(likelihood(item, grid) for item in finder.find(image))])

    frames = [cv2.resize(read(path), FRAME) for path in sorted((data / "rooms/web/bedroom").iterdir())[1::2]]
    start = time.process_time()
    shares = np.array([area(mask) / mask.size for mask in map(cover, frames)])
    print(f"{(time.process_time() - start) / len(frames):.3f} CPU-s a check at 720p")
    print(f"{len(frames)} bedrooms: mean {shares.mean():.2%} covered, nothing in {np.mean(shares == 0):.0%}")
    touched = []
    for image in map(read, sorted((data / "actions/phoning").glob("*.jpg"))):
        if boxes := faces.find(image):
            mask = cover(image)
            touched += [share(box_mask(box, size_of(mask)), inside=mask) > 0.1 for box in boxes]
    print(f"{sum(touched)} of {len(touched)} faces are more than a tenth covered")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds coco/val, rooms, actions and qr")
    parser.add_argument("work", type=Path, help="a folder for pictures and readings")
    parser.add_argument("--scenes", type=int, default=8, help="of each synthetic kind")
    parser.add_argument("--photos", default="coco/val/images", help="a folder within DATA")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=("leaks", "sizes", "false-hits"))
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    store = ModelStore()
    if arguments.only in (None, "leaks"):
        leaks(
            arguments.data,
            arguments.data / arguments.photos,
            arguments.work,
            arguments.scenes,
            arguments.seed,
        )
    if arguments.only in (None, "sizes"):
        sizes(arguments.work, TextFinder(store), arguments.seed)
    if arguments.only in (None, "false-hits"):
        false_hits(arguments.data, TextFinder(store), FaceFinder(store))


if __name__ == "__main__":
    main()
