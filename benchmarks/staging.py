"""Build the actors and stages that our leak scenes name, from the public data."""

import json
import math
import shutil
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from shroudcam.models.matte import SelfieMatte
from shroudcam.models.store import ModelStore
from shroudcam.values import Image, Mask, Size

WIDTH, HEIGHT, FPS = 1280, 720, 30
STAGE_FRAMES = 120
# Cut-out presenters who sway in front of a room: the COCO annotation, and the room's photo.
PUPPETS = {"suit.mkv": (451781, "web/kitchen"), "shirt.mkv": (469280, "web/office")}


@cache
def _annotations(data: Path) -> dict[int, tuple[dict[str, Any], Path]]:
    found = {}
    for labels in (data / "coco/val/instances.json", data / "coco/indoor/people.json"):
        coco = json.loads(labels.read_text())
        photos = {photo["id"]: labels.parent / "images" / photo["file_name"] for photo in coco["images"]}
        found |= {item["id"]: (item, photos[item["image_id"]]) for item in coco["annotations"]}
    return found


@cache
def cut_out(data: Path, annotation_id: int) -> Image:
    annotation, photo = _annotations(data)[annotation_id]
    image = cv2.imread(str(photo))
    alpha = np.zeros(image.shape[:2], np.uint8)
    cv2.fillPoly(alpha, [np.int32(outline).reshape(-1, 2) for outline in annotation["segmentation"]], 255)
    x, y, width, height = cv2.boundingRect(alpha)
    return np.dstack([image, cv2.GaussianBlur(alpha, (3, 3), 0)])[y : y + height, x : x + width]


def room_photo(data: Path, folder: str) -> Image:
    largest = max(sorted((data / "rooms" / folder).iterdir()), key=lambda path: path.stat().st_size)
    return cv2.resize(cv2.imread(str(largest)), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)


def seated(actor: Image, time_s: float, x: float = 0.5) -> Image:
    """The actor on a transparent frame, swaying about the hips."""
    hips = (actor.shape[1] / 2, actor.shape[0])
    move = cv2.getRotationMatrix2D(hips, 4 * math.sin(2 * time_s), 1.05 * HEIGHT / actor.shape[0])
    move[:, 2] += (x * WIDTH + 30 * math.sin(1.3 * time_s) - hips[0], 1.15 * HEIGHT - hips[1])
    return cv2.warpAffine(actor, move, (WIDTH, HEIGHT), flags=cv2.INTER_CUBIC)


def over(layer: Image, image: Image) -> Image:
    alpha = layer[..., 3].astype(np.float32) / 255
    return cv2.blendLinear(np.ascontiguousarray(layer[..., :3]), image, alpha, 1 - alpha)


def _puppet_stage(data: Path, name: str) -> Iterator[tuple[Image, Mask]]:
    actor, room = cut_out(data, PUPPETS[name][0]), room_photo(data, PUPPETS[name][1])
    for index in range(STAGE_FRAMES):
        layer = seated(actor, index / FPS)
        yield over(layer, room), np.ascontiguousarray(layer[..., 3])


def _clip_stage(clip: Path) -> Iterator[tuple[Image, Mask]]:
    matte = SelfieMatte(ModelStore())
    with av.open(clip) as container:
        for frame in islice(container.decode(video=0), STAGE_FRAMES):
            image = frame.to_ndarray(format="bgr24")
            yield image, matte(image)


def there_and_back[T](items: Sequence[T]) -> list[T]:
    """A clip played so repeats without a cut."""
    return [*items, *items[-2:0:-1]]


def write_video(path: Path, images: Iterable[Image], codec: str = "mjpeg") -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, FPS, options={"qmin": "3", "qmax": "3"})
        for index, image in enumerate(images):
            if index == 0:
                stream.cctx.height, stream.cctx.width = image.shape[:2]
                stream.cctx.pix_fmt = "yuvj420p" if image.ndim == 3 else "gray"
            frame = av.VideoFrame.from_ndarray(image, format="bgr24" if image.ndim == 3 else "gray")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def write_h264(path: Path, images: Iterable[Image], size: Size) -> None:
    with av.open(path, "w") as container:
        options = {"preset": "veryfast"}
        stream = container.add_stream("libx264", FPS, options, width=size.width, height=size.height)
        for image in images:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())


def prepare(scenes: dict[str, Any], leaktest: Path, data: Path, folder: Path) -> None:
    """Fill `folder` with what the leak test expects to find beside a scenes file."""
    for kind in ("actors", "stages"):
        (folder / kind).mkdir(parents=True, exist_ok=True)
        for path in (leaktest / kind).iterdir():
            shutil.copyfile(path, folder / kind / path.name)
    for scene in scenes.values():
        if "actor" in scene and not (actor := folder / "actors" / scene["actor"]).exists():
            cv2.imwrite(str(actor), cut_out(data, int(actor.stem.rpartition("_")[2])))
        if not (stage := folder / "stages" / scene["stage"]).exists():
            clip = data / "clips" / f"{stage.stem}.mp4"
            shots = _puppet_stage(data, stage.name) if stage.name in PUPPETS else _clip_stage(clip)
            images, mattes = zip(*shots, strict=True)
            write_video(stage, images)
            write_video(stage.with_suffix(".matte.mkv"), mattes, "ffv1")
