"""The lookout for photos: python -m benchmarks.lookout poses|photos|motions|clips|jitter DATA"""

import argparse
import json
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from shroudcam.app.lookout.core import Lookout
from shroudcam.app.lookout.follower import Follower
from shroudcam.app.lookout.models import LookoutModels
from shroudcam.app.lookout.suspicion import SURE
from shroudcam.app.perception import QUICK_PIXELS, THOROUGH_PIXELS
from shroudcam.app.shared_models import SharedModels
from shroudcam.filters.gestures.matcher import THRESHOLD, ArmHistory, Matcher
from shroudcam.filters.gestures.rehearsal import OTHER_ACTS, PHOTO, performances
from shroudcam.filters.gestures.series import CUT_OFF_HZ, RATE_HZ, Arms, series_of
from shroudcam.filters.gestures.threshold import equal_error_threshold, error_rates
from shroudcam.media.video_reader import VideoReader
from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.photo_taking import LEAST_PERSON_SCORE, LIKELY
from shroudcam.models.pose import Joint
from shroudcam.models.store import ModelStore
from shroudcam.values import WHOLE_FRAME, Box, Frame, Image

PAPER = {"the paper's six series": (1.0, 1.0, 0.3, 0.0), "its upper arm alone": (1.0, 0.0, 0.0, 0.0)}
CHECK_EVERY_S = 2.0


def indoor_people(data: Path) -> Iterator[tuple[Image, Box, np.ndarray]]:
    people = json.loads((data / "coco/indoor/people.json").read_bytes())
    names = {image["id"]: image["file_name"] for image in people["images"]}
    for person in people["annotations"]:
        image = cv2.imread(str(data / "coco/indoor/images" / names[person["image_id"]]))
        x, y, width, height = np.divide(person["bbox"], image.shape[1::-1] * 2).tolist()
        yield image, Box(x, y, x + width, y + height), np.reshape(person["keypoints"], (-1, 3))


def poses(options: argparse.Namespace, models: LookoutModels) -> None:
    """Against COCO's arm keypoints. The same people then meet the judge."""
    near, chances, count, spent_s = [], [], 0, 0.0
    for image, box, keypoints in indoor_people(options.data):
        arms = keypoints[5:11]
        if (arms[:, 2] > 0).sum() < 3:
            continue
        estimator, began_s = models.poses(), time.process_time()
        pose = estimator.estimate(image, box)
        count, spent_s = count + 1, spent_s + time.process_time() - began_s
        chances.append(models.judge().chance(image, box, pose, ()))
        if pose:
            side = np.max(np.subtract(box[2:], box[:2]) * pose.frame_size)
            found = pose.pixels[Joint.LEFT_SHOULDER : Joint.RIGHT_WRIST + 1]
            near.append(np.linalg.norm(found - arms[:, :2], axis=1)[arms[:, 2] > 0] < 0.1 * side)
    print(f"{len(near)} of {count} people get a pose, at {1000 * spent_s / count:.0f} ms of CPU")
    print(f"{np.concatenate(near).mean():.1%} of their arm joints lie within a tenth of the box")
    print("Judged to be taking a photo:", flagged(chances))


def flagged(chances: list[float]) -> str:
    counts = {cut: sum(chance >= cut for chance in chances) for cut in (LIKELY, SURE)}
    return ", ".join(f"{n}/{len(chances)} ({n / len(chances):.1%}) at {cut}" for cut, n in counts.items())


def photos(options: argparse.Namespace, models: LookoutModels) -> None:
    """A photo is flagged if anyone in it is. People come from the detector, not from the labels."""
    segmenter = DetrSegmenter(ModelStore())
    pixels = THOROUGH_PIXELS if options.thorough else QUICK_PIXELS
    for folder in sorted(path for path in (options.data / "actions").iterdir() if path.is_dir()):
        chances = []
        for path in sorted(folder.glob("*.jpg")):
            if bool(zlib.crc32(path.name.encode()) % 2) != options.tuning:
                image = cv2.imread(str(path))
                judged = models.judge().judge(image, segmenter.segment(image, pixels=pixels, masks_for=()))
                chances.append(max((chance for _, chance in judged), default=0.0))
        print(f"{folder.name:18}", flagged(chances), flush=True)


def motions(options: argparse.Namespace, models: LookoutModels) -> None:
    """All synthetic. Choices are made on one seed, and the last lines stream another."""

    def scores(act: str, seed: int, matcher: Matcher, cut_off_hz: float | None) -> list[float]:
        acted = performances(act, options.count, seed)
        return [matcher.best_score(series_of(arms, cut_off_hz)) for arms in acted]

    trials = [(f"cut-off {hz or 'none'}", Matcher(), hz) for hz in (None, 4.0, 3.0, 2.0, 1.0, 0.5)]
    trials += [(name, Matcher(weights=weights, least_rise=0), CUT_OFF_HZ) for name, weights in PAPER.items()]
    for name, matcher, hz in trials:
        taking, browsing = (scores(act, 1, matcher, hz) for act in (PHOTO, "browsing"))
        threshold = equal_error_threshold(taking, browsing)
        error = np.mean(error_rates(taking, browsing, threshold))
        print(f"{name:24} equal error rate {error:.1%} at {threshold:.3f}", flush=True)
    for act in (PHOTO, *OTHER_ACTS):
        matched = np.mean([matches_live(samples) for samples in performances(act, options.count // 2, 2)])
        print(f"{act:24} {matched:.1%} match at {THRESHOLD}")


def matches_live(samples: list[Arms]) -> bool:
    history, matcher = ArmHistory(), Matcher()
    for arms in samples:
        history.add(arms)
        if history.matches(matcher):
            return True
    return False


def sampled(video: Path, length_s: float) -> Iterator[Frame]:
    due_s = 0.0
    for picture in VideoReader(video).pictures():
        if picture.time_s > length_s:
            return
        if picture.time_s >= due_s:
            due_s += 1 / RATE_HZ
            yield Frame(picture.render(), picture.time_s)


def clips(options: argparse.Namespace, models: LookoutModels) -> None:
    """Nobody in them takes a photo, and everyone counts as a bystander. CPU is without the detector's."""
    segmenter = DetrSegmenter(ModelStore())
    models.judge()
    for video in sorted((options.data / "clips").iterdir()):
        lookout, checked_at_s, events, present, spent_s, in_view_s = Lookout(models), -np.inf, 0, 0, 0.0, 0.0
        for frame in sampled(video, options.seconds):
            others, things = None, []
            if frame.time_s - checked_at_s >= CHECK_EVERY_S:
                things = segmenter.segment(frame.image_bgr, pixels=QUICK_PIXELS, masks_for=())
                others = [item.box for item in things if item.score_as(["person"]) >= LEAST_PERSON_SCORE]
                checked_at_s, present = frame.time_s, len(others)
            began_s = time.process_time()
            events += sum(not event.is_over for event in lookout.step(frame, others, things))
            spent_s, in_view_s = spent_s + time.process_time() - began_s, in_view_s + present / RATE_HZ
        cost = f"{spent_s / in_view_s:.0%} of a core each" if in_view_s else "no cost"
        print(f"{video.name:26} {in_view_s:5.1f} person-seconds, {events} false alarms, {cost}", flush=True)


def jitter(options: argparse.Namespace, models: LookoutModels) -> None:
    """Of real poses from frame to frame, which the synthetic motions imitate."""
    for video in sorted((options.data / "clips").iterdir()):
        follower = Follower(WHOLE_FRAME)
        seen = [follower.advance(frame, models.poses()) for frame in sampled(video, 8.0)]
        joints = [arms.joints_px / arms.torso_px if arms else np.full((2, 3, 2), np.nan) for arms in seen]
        wobble = np.abs(np.diff([joint - joint[0, 0] for joint in joints], 2, axis=0)[:, :, 1:])
        if len(wobble := wobble[wobble > 0]):
            # The median of a normal's size is 0.6745 of its spread, and these are sums of 12 variances.
            print(f"{video.name:26} {np.median(wobble) / 0.6745 / 12**0.5:.3f} torso lengths")


def main() -> None:
    parts = {part.__name__: part for part in (poses, photos, motions, clips, jitter)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path, nargs="?", help="not needed for motions")
    parser.add_argument("--tuning", action="store_true", help="the half of the photos that set the weights")
    parser.add_argument("--thorough", action="store_true", help="detect at the resolution of `inspect`")
    parser.add_argument("--count", type=int, default=300, help="synthetic motions of each kind")
    parser.add_argument("--seconds", type=float, default=60.0, help="of each clip")
    options, store = parser.parse_args(), ModelStore()
    cv2.setNumThreads(1)
    parts[options.part](options, LookoutModels(store, SharedModels(store).siglip))
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
