"""Private situations in photos and calls: python -m benchmarks.situations DATA STAGES WORK"""

import argparse
import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import cv2

from benchmarks import situation_calls as calls
from benchmarks.situation_models import KeptModels
from benchmarks.situation_photos import Photos
from shroudcam.filters.situations import ON_BY_DEFAULT
from shroudcam.models.situations import PRIVATE

REAL_CLASSES = ("sleeping", "ordinary", "empty")


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.1%})"


def measure_photos(photos: Photos, models: KeptModels, *, knows_rooms: bool) -> None:
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    verdicts: Counter[tuple[str | None, str]] = Counter()
    for photo in chain(
        *(photos.sleepers(), photos.coco(), photos.actions(), photos.presenters(), photos.empty_rooms()),
        *(photos.on_toilets(models.detect), photos.in_showers()),
    ):
        image, passes = photo.image_bgr, models.situation_passes
        instances = models.detect(image)
        rooms = models.room_behind(image, instances) if knows_rooms else None
        chances = models.situations.recognise(image, instances, rooms)
        verdict = max(chances, key=chances.__getitem__)
        groups[photo.group].update({verdict: 1, "SigLIP passes": models.situation_passes - passes})
        verdicts[photo.truth, verdict] += 1
        if verdict in PRIVATE and photo.truth in ("ordinary", "empty"):
            print(f"false alarm: {photo.group}, {photo.name}, {verdict} {chances[verdict]:.2f}")
    for group, counts in groups.items():
        print(f"{group}: {json.dumps(counts)}")

    def count(truths: Iterable[str], said: Iterable[str] = (*PRIVATE, "ordinary", "empty")) -> int:
        return sum(verdicts[truth, verdict] for truth in truths for verdict in said)

    right = {name: count([name], [name]) for name in REAL_CLASSES}
    for name in REAL_CLASSES:
        print(f"{name} found:", share(right[name], count([name])))
    print("accuracy over those:", share(sum(right.values()), count(REAL_CLASSES)))
    for label, said in (("any situation", PRIVATE), ("the default three", ON_BY_DEFAULT)):
        print(
            f"false alarms on ordinary photos, {label}:",
            share(count(["ordinary"], said), count(["ordinary"])),
        )


def measure_calls(title: str, videos: Iterable[calls.Call], models: KeptModels) -> None:
    total: Counter[str] = Counter()
    for name, frames in videos:
        counts = calls.play(frames, models)
        print(f"{name}: {json.dumps(counts)}", flush=True)
        total.update(counts)
    per_hour = 3600 * total["false alarms"] / total["seconds"]
    print(f"{title}: {json.dumps(total)}; {per_hour:.1f} false alarms an hour", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with actions, coco, rooms, clips and sequences")
    parser.add_argument("stages", type=Path, help="webcam videos, each with a NAME.matte.mkv")
    parser.add_argument("work", type=Path, help="a folder that keeps the models' answers between runs")
    parser.add_argument("--only", choices=["photos", "calls", "calm"])
    parser.add_argument("--tuning", action="store_true", help="the photos on which the weights were chosen")
    parser.add_argument("--without-rooms", action="store_true", help="as before the room is known")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    models = KeptModels(args.work)
    if args.only in (None, "photos"):
        photos = Photos(args.data, args.stages, held_back=not args.tuning)
        measure_photos(photos, models, knows_rooms=not args.without_rooms)
    if args.only in (None, "calls"):
        measure_calls("all recordings", calls.recorded(args.data, args.stages), models)
        measure_calls("all in bedrooms", calls.in_bedrooms(args.data, args.stages), models)
    if args.only in (None, "calm"):
        videos = (args.stages / "home_webcam_720p.mp4", args.data / "clips/doctor_desk.mp4")
        measure_calls("all calm calls", calls.calm(videos), models)
    print(f"CPU time: {time.process_time():.0f} s")


if __name__ == "__main__":
    main()
