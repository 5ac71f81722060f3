"""Whether a tattoo or a word on a moving presenter ever shows, live and in files.

The ink is synthetic: it is multiplied into real webcam clips, at a place that the pose model follows.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from benchmarks.staging import FPS, there_and_back, write_video
from shroudcam.media.sizes import fit
from shroudcam.media.video_reader import VideoReader
from shroudcam.models.pose import Joint, PoseEstimator
from shroudcam.models.runtime import Array
from shroudcam.models.store import ModelStore
from shroudcam.values import Box, Image, Size
from training.tattoo_data import tattooed
from training.tattoo_ink import design

SIZE, FRAMES = Size(1280, 720), 240
SHOWN_CORRELATION = 0.4  # of the output's fine detail with the ink's
# A clip, the joints that the place lies between, and the ink's side in pixels.
PLACES = {
    "chest": (
        "home_webcam_720p.mp4",
        {Joint.LEFT_SHOULDER: 0.47, Joint.RIGHT_SHOULDER: 0.47, Joint.NOSE: 0.06},
        130,
    ),
    "forearm": ("intel_asl_again.mkv", {Joint.RIGHT_WRIST: 0.85, Joint.RIGHT_ELBOW: 0.15}, 60),
}


def ink_for(kind: str, data: Path, side: int) -> Array:
    """The share of light that it lets through."""
    if kind == "text":
        word = cv2.putText(np.full((90, 90, 3), 255, np.uint8), "4711", (2, 56), 0, 1.1, (40, 40, 40), 3)
        return cv2.resize(word, (side, side)) / np.float32(255)
    photo = next(tattooed(data, "test"))
    return cv2.resize(design(np.random.default_rng(1), [photo.design_bgr]), (side, side))


def staged(clip: Path, joints: dict[Joint, float], ink: Array) -> Iterator[tuple[Image, Image]]:
    """Each frame with the ink, and the ink alone on white."""
    images, poses = (
        [fit(frame.image_bgr, SIZE) for frame in VideoReader(clip).frames()],
        PoseEstimator(ModelStore()),
    )
    centres = []
    for image in images:
        pose = poses.estimate(image, Box(0.15, 0, 0.85, 1))
        centres.append(
            sum(share * pose.pixels[joint] for joint, share in joints.items()) if pose else centres[-1]
        )
    corners = gaussian_filter1d(np.array(centres), 1, axis=0) - len(ink) / 2
    for at in islice(cycle(there_and_back(range(len(images)))), FRAMES):
        layer = cv2.warpAffine(ink, np.c_[np.eye(2), corners[at]], SIZE, borderValue=(1, 1, 1))
        yield cv2.convertScaleAbs(images[at] * layer), cv2.convertScaleAbs(layer[..., 1], alpha=255)


def likeness(image: Image, layer: Image) -> float | None:
    """`None` while the ink is out of view."""
    place = cv2.dilate(cv2.inRange(layer, 0, 200), np.ones((5, 5), np.uint8)) > 0
    if place.sum() < 400:
        return None
    greys = (cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32), layer.astype(np.float32))
    seen, inked = ((grey - cv2.GaussianBlur(grey, (0, 0), 4))[place] for grey in greys)
    return float(seen @ inked / (np.linalg.norm(inked) * np.hypot(np.linalg.norm(seen), np.sqrt(len(seen)))))


def score(video: Path, layers: list[Image]) -> dict[str, int]:
    frames = VideoReader(video).frames()
    values = (
        likeness(frame.image_bgr, layers[min(round(frame.time_s * FPS), FRAMES - 1)]) for frame in frames
    )
    shown = [value >= SHOWN_CORRELATION for value in values if value is not None]
    return {"in view": len(shown), "shown": sum(shown), "changes": int(np.count_nonzero(np.diff(shown)))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("stages", "data", "work"):
        parser.add_argument(folder, type=Path)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    for kind in ("tattoos", "text"):
        for name, (clip, joints, side) in PLACES.items():
            images, layers = zip(
                *staged(args.stages / clip, joints, ink_for(kind, args.data, side)), strict=True
            )
            source, live, filed = (args.work / f"{kind}_{name}{end}.mkv" for end in ("", ".run", ".filter"))
            write_video(source, images)
            for command in (
                ["run", "--source", source, "--output", live, "--force"],
                ["filter", source, filed, "--force"],
            ):
                subprocess.run([sys.executable, "-m", "shroudcam", *command, "--hide", kind], check=True)
            scores = {"source": source, "run": live, "filter": filed}
            print(
                kind,
                name,
                json.dumps({key: score(video, list(layers)) for key, video in scores.items()}),
                flush=True,
            )


if __name__ == "__main__":
    main()
