"""Select and downscale the training images, and locate the heads in them.

python -m training.presenter.collect DATASET --calls DIR --portraits DIR --actions DIR
    --coco-images DIR --coco-keypoints DIR --rooms DIR
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image as PillowImage

from shroudcam.models.faces import FaceFinder
from shroudcam.models.store import ModelStore
from shroudcam.values import Image
from training.presenter.dataset import Dataset, Record

MAX_SIDE_PX = 384
CALL_FRAME_STEP = 7
MIN_HEAD_RADIUS_RATIO = 0.055  # of the image's height
COCO_BACKGROUND_COUNT = 2000
# Stanford 40's classes that show hands, held objects or a person at a board.
ACTIONS = (
    "applauding", "blowing_bubbles", "brushing_teeth", "cooking", "cutting_vegetables", "drinking", "phoning",
    "playing_guitar", "pouring_liquid", "reading", "smoking", "taking_photos", "texting_message",
    "using_a_computer", "watching_TV", "waving_hands", "writing_on_a_board", "writing_on_a_book",
)  # fmt: skip


class Collector:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._face_finder = dataset, FaceFinder(ModelStore())

    def collect_calls(self, directory: Path) -> Iterator[Record]:
        """Only clips with a published mask are used. The others remain unseen, for test scenes."""
        for labels_path in sorted(directory.glob("*.npz")):
            published = np.load(labels_path)
            middle = len(published["frame_indices"]) // 2
            prompt_index = int(published["frame_indices"][middle])
            with av.open(labels_path.with_suffix(".mp4")) as container:
                for index, frame in enumerate(container.decode(video=0)):
                    if (index - prompt_index) % CALL_FRAME_STEP:
                        continue
                    name, image = f"call-{labels_path.stem}-{index:04}", frame.to_ndarray(format="bgr24")
                    if index == prompt_index:
                        self._dataset.write_map("masks", name, np.uint8(published["labels"][middle] > 0))
                    yield self._save(name, "calls", image, self._find_heads(image)[:1], clip=labels_path.stem)

    def collect_portraits(self, directory: Path) -> Iterator[Record]:
        for index, path in enumerate(sorted((directory / "images").iterdir())):
            image = read_downscaled(path)
            heads = self._find_heads(image)
            if has_large_head(heads):
                mask = cv2.imread(str(directory / "masks" / f"{path.stem}.png"), cv2.IMREAD_GRAYSCALE)
                mask = cv2.resize(np.uint8(mask > 0) * 255, image.shape[1::-1], interpolation=cv2.INTER_AREA)
                self._dataset.write_map("masks", f"portrait-{index}", np.uint8(mask > 127))
                yield self._save(f"portrait-{index}", "portraits", image, heads)

    def collect_actions(self, directory: Path) -> Iterator[Record]:
        for path in sorted(path for action in ACTIONS for path in directory.glob(f"{action}_*.jpg")):
            image = read_downscaled(path)
            if heads := self._find_heads(image):
                yield self._save(f"action-{path.stem}", "actions", image, heads)

    def collect_coco(self, image_directory: Path, keypoint_directory: Path) -> Iterator[Record]:
        """The images have been resized to squares. The keypoints are in YOLO's text format."""
        unannotated = []
        for path in sorted(image_directory.iterdir()):
            keypoint_path = keypoint_directory / f"{path.stem}.txt"
            if not keypoint_path.exists():
                unannotated.append(path)
                continue
            rows = np.array(keypoint_path.read_text().split(), float).reshape(-1, 56)
            if rows[:, 4].max() < 0.5:
                continue
            people = rows[:, 5:].reshape(-1, 17, 3)
            aspect_ratio = recover_aspect_ratio(people)
            heads = [head for person in people if (head := locate_head(person, aspect_ratio))]
            if has_large_head(heads, 1.5):
                yield self._save(f"coco-{path.stem}", "coco", cv2.imread(str(path)), heads, aspect_ratio)
        for path in random.Random(0).sample(unannotated, COCO_BACKGROUND_COUNT):
            yield self._save(f"coco-{path.stem}", "backgrounds", cv2.imread(str(path)), [], 4 / 3)

    def collect_rooms(self, directory: Path) -> Iterator[Record]:
        for index, path in enumerate(sorted(directory.rglob("*.jpg"))):
            yield self._save(f"room-{index}", "backgrounds", read_downscaled(path), [])

    def _find_heads(self, image: Image) -> list[list[float]]:
        boxes = self._face_finder.find(image)
        return [[(box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2, (box.y1 - box.y0) / 2] for box in boxes]

    def _save(
        self,
        name: str,
        source: str,
        image: Image,
        heads: list[list[float]],
        aspect_ratio: float | None = None,
        clip: str | None = None,
    ) -> Record:
        path = self._dataset.get_path("images", name)
        PillowImage.fromarray(image[..., ::-1]).save(path, quality=70, method=1)
        heads = np.round(heads, 4).tolist()
        return Record(name, source, aspect_ratio or image.shape[1] / image.shape[0], heads, clip)


def read_downscaled(path: Path) -> Image:
    with PillowImage.open(path) as photo:
        photo.thumbnail((MAX_SIDE_PX, MAX_SIDE_PX), reducing_gap=1.0)
        return np.ascontiguousarray(np.asarray(photo.convert("RGB"))[..., ::-1])


def has_large_head(heads: list[list[float]], factor: float = 1.0) -> bool:
    return any(radius >= factor * MIN_HEAD_RADIUS_RATIO for _, _, radius in heads)


def recover_aspect_ratio(people: np.ndarray) -> float:
    """COCO's keypoints are whole pixels, so the original size is the one that makes them integers."""
    points, sides = people[people[..., 2] > 0][:, :2], np.arange(640, 239, -1)
    scaled = points[None] * sides[:, None, None]
    errors = np.abs(scaled - scaled.round()).max(axis=1, initial=0)
    width, height = sides[(errors < 0.002).argmax(axis=0)]
    return float(width / height)


def locate_head(keypoints: np.ndarray, aspect_ratio: float) -> list[float] | None:
    """Estimate the circle that a face detector would give, also for a head that is turned away."""
    points, is_labelled = keypoints[:, :2] * (aspect_ratio, 1), keypoints[:, 2] > 0
    face, shoulders = points[:5][is_labelled[:5]], points[5:7][is_labelled[5:7]]
    shoulder_width = float(np.linalg.norm(np.ptp(shoulders, axis=0))) if len(shoulders) else 0.0
    if len(face) >= 2:
        face_width = float(np.linalg.norm(np.ptp(face, axis=0)))
        center, radius = face.mean(axis=0), max(0.6 * face_width, 0.2 * shoulder_width)
        radius = max(radius, 1.1 * face_width) if not is_labelled[3:5].any() else radius
        center = center + np.array([0, 0.2 * radius])
    elif len(shoulders) == 2 and shoulders[:, 1].min() > 0.6 * shoulder_width:
        center, radius = shoulders.mean(axis=0) - (0, 0.5 * shoulder_width), 0.24 * shoulder_width
    else:
        return None
    return [center[0] / aspect_ratio, center[1], radius]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    for option in ("calls", "portraits", "actions", "coco-images", "coco-keypoints", "rooms"):
        parser.add_argument(f"--{option}", type=Path, required=True)
    arguments = parser.parse_args()
    dataset = Dataset(arguments.dataset)
    collector = Collector(dataset)
    dataset.write_records(
        [
            *collector.collect_coco(arguments.coco_images, arguments.coco_keypoints),
            *collector.collect_calls(arguments.calls),
            *collector.collect_portraits(arguments.portraits),
            *collector.collect_actions(arguments.actions),
            *collector.collect_rooms(arguments.rooms),
        ]
    )


if __name__ == "__main__":
    main()
