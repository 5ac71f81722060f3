"""Compare SigLIP with a trained model: python -m benchmarks.trained_rooms DATA STAGES MODEL

MODEL is what `shroudcam train-rooms DATA/rooms` wrote. Both are scored on the photos that it held back.
"""

import argparse
import time
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks.presenters import presenters, with_presenter
from benchmarks.rooms import summary
from shroudcam.app.room_training.folders import find_photos
from shroudcam.app.room_training.photos import RoomPhoto, read_photos
from shroudcam.app.room_training.split import split_photos
from shroudcam.media.photo import read_photo
from shroudcam.models.matte import SelfieMatte
from shroudcam.models.onnx_rooms import OnnxRooms
from shroudcam.models.rooms import SiglipRooms
from shroudcam.models.store import ModelStore


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds rooms")
    parser.add_argument("stages", type=Path, help="webcam videos, each with a NAME.matte.mkv")
    parser.add_argument("model", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="the one that it was trained with")
    arguments = parser.parse_args()
    photos = read_photos(find_photos(arguments.data / "rooms", print))
    held_back = split_photos([p for p in photos if isinstance(p, RoomPhoto)], arguments.seed, print).held_back
    truths = np.array([photo.room for photo in held_back])
    store = ModelStore()
    empty = [read_photo(photo.path).image_bgr for photo in held_back]
    occupied, matte = (
        list(map(with_presenter, empty, cycle(presenters(arguments.stages)))),
        SelfieMatte(store),
    )
    scenes = {"empty": [(one, None) for one in empty], "presenter": [(one, matte(one)) for one in occupied]}
    for name, recogniser in (("trained", OnnxRooms(arguments.model)), ("SigLIP", SiglipRooms(store))):
        for scene, looks in scenes.items():
            start_s = time.process_time()
            chances = np.array([list(recogniser.recognise(*look).values()) for look in looks])
            each_ms = (time.process_time() - start_s) / len(looks) * 1000
            print(f"{name}, {scene}, {len(looks)} photos, {each_ms:.0f} ms of CPU each: ", end="")
            print(summary(chances, truths, recogniser.rooms), flush=True)


if __name__ == "__main__":
    main()
