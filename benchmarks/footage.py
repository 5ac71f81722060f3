"""How much of the labelled people in real footage the live filter covers, with `--hide person`.

A labelled pixel counts as shown if the 5×5 patch around it comes out as it went in. Where someone looks
just like the wall behind them, that is so whatever a filter does, so only patches that differ from the
empty room count.
"""

import argparse
import json
from pathlib import Path

import cv2
import numpy as np

from benchmarks.leaks import play
from benchmarks.staging import FPS, write_video
from shroudcam.media.sizes import fit
from shroudcam.media.video_reader import VideoReader
from shroudcam.values import Image, Mask, size_of

MATCH = 5


def distance(one: Image, other: Image) -> Mask:
    return cv2.blur(cv2.absdiff(one, other).max(axis=2), (5, 5))


def score(images: list[Image], labels: list[Mask], output: Path) -> dict[str, float]:
    room = np.median(images[::3], axis=0).astype(np.uint8)
    shown, labelled = [], []
    for frame in VideoReader(output).frames():
        index, size = round(frame.time_s * FPS), size_of(frame.image_bgr)
        image = fit(images[index], size)
        person = fit(cv2.merge([labels[index]] * 3), size)[..., 0] > 250
        person &= distance(image, fit(room, size)) > 3 * MATCH
        labelled.append(person.sum())
        shown.append((person & (distance(image, frame.image_bgr) <= MATCH)).sum())
    shares = [part / whole for part, whole in zip(shown, labelled, strict=True) if whole > 200]
    return {"covered": round(1 - sum(shown) / sum(labelled), 4), "worst_frame": round(1 - max(shares), 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sequences", type=Path, nargs="+", help="folders with frames/ and masks/")
    parser.add_argument("--work", type=Path, required=True)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    for folder in args.sequences:
        images = [cv2.imread(str(path)) for path in sorted((folder / "frames").iterdir())]
        labels = [
            cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in sorted((folder / "masks").iterdir())
        ]
        source, output = args.work / f"{folder.name}.mkv", args.work / f"{folder.name}.shroudcam.mkv"
        write_video(source, images)
        play("shroudcam", source, output, "person")
        images = [frame.image_bgr for frame in VideoReader(source).frames()]
        print(json.dumps({"sequence": folder.name, **score(images, labels, output)}), flush=True)


if __name__ == "__main__":
    main()
