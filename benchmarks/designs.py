"""The filters that Shroudcam is compared with, on its own models, decoder and recorder.

blur     what webcam tools do today: a plain background blur
every    wait for the detector on every frame
latest   draw the detector's latest result on each frame
slow     Shroudcam itself, with every check taking three times as long
"""

import argparse
import atexit
import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from pathlib import Path

import cv2
import numpy as np

from shroudcam.app.checker import Checker
from shroudcam.app.engine import Engine
from shroudcam.app.perception import Perception
from shroudcam.filters.checks import CheckRequest, CheckResult
from shroudcam.filters.cover import draw_cover
from shroudcam.filters.findings import FRINGE
from shroudcam.filters.grid import above, blank, grid_for, likelihood
from shroudcam.filters.rules import BYSTANDERS, PERSON, Rules
from shroudcam.media.playback import Playback
from shroudcam.media.ports import EndOfSource
from shroudcam.media.recording import Recording
from shroudcam.models.matte import MATTE_SIZE
from shroudcam.models.store import ModelStore
from shroudcam.values import Frame, Image, Mask, Style, size_of

type Filter = Callable[[Frame], Image]


def background_blur(perception: Perception, _: Rules) -> Filter:
    matte, smoothed = perception.matte(), None

    def blur(frame: Frame) -> Image:
        nonlocal smoothed
        image = frame.image_bgr
        mask = cv2.resize(matte(cv2.resize(image, MATTE_SIZE)).astype(np.float32) / 255, size_of(image))
        smoothed = mask if smoothed is None else cv2.accumulateWeighted(mask, smoothed, 0.5)
        mask = cv2.threshold(smoothed, 0.75, 1, cv2.THRESH_BINARY)[1]
        mask = cv2.blur(cv2.dilate(mask, np.ones((5, 5), np.uint8)), (10, 10))
        return cv2.blendLinear(image, cv2.GaussianBlur(image, (21, 21), 0), mask, 1 - mask)

    return blur


def request_for(frame: Frame, rules: Rules) -> CheckRequest:
    return CheckRequest(frame, rules.policy_in(None).labels)


def ticked_in(result: CheckResult, rules: Rules) -> Mask:
    """The largest person counts as the presenter."""
    grid = grid_for(size_of(result.request.frame.image_bgr))
    found = [item for item in result.instances if item.score_as(result.request.labels) >= rules.basic_score]
    masks = {item: above(likelihood(item, grid), FRINGE) for item in found}
    people = [item for item in found if item.label == PERSON and item.score >= rules.optimal_score]
    if people and BYSTANDERS in rules.everywhere:
        del masks[max(people, key=lambda item: cv2.countNonZero(masks[item]))]
    return reduce(cv2.max, masks.values(), blank(grid))


def covered(frame: Frame, mask: Mask) -> Image:
    picture = frame.image_bgr.copy()
    draw_cover(picture, mask, Style.BLUR, frame.image_bgr)
    return picture


def check_every_frame(perception: Perception, rules: Rules) -> Filter:
    perception.segmenter()
    return lambda frame: covered(frame, ticked_in(perception.examine(request_for(frame, rules)), rules))


def draw_latest_result(perception: Perception, rules: Rules) -> Filter:
    checker, mask = Checker(perception, needs_rooms=False), None
    atexit.register(checker.close)
    while not checker.ready:
        checker.collect()
        time.sleep(0.05)

    def draw(frame: Frame) -> Image:
        nonlocal mask
        if result := checker.collect():
            mask = ticked_in(result, rules)
        if checker.idle:
            checker.submit(request_for(frame, rules))
        return np.zeros_like(frame.image_bgr) if mask is None else covered(frame, mask)

    return draw


class SlowPerception(Perception):
    def examine(self, request: CheckRequest) -> CheckResult:
        started_s = time.perf_counter()
        result = super().examine(request)
        time.sleep(2 * (time.perf_counter() - started_s))
        return result


FILTERS = {"blur": background_blur, "every": check_every_frame, "latest": draw_latest_result}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("design", choices=[*FILTERS, "slow"])
    parser.add_argument("--source", type=Path, required=True)
    parser.add_argument("--output", type=Path)
    parser.add_argument("--hide", default="bystanders,screens")
    parser.add_argument("--loop", action="store_true")
    parser.add_argument("--time", type=float, help="stop after these seconds and print the CPU ms per frame")
    args = parser.parse_args()
    rules = Rules(frozenset(args.hide.split(",")))
    open_source = partial(Playback, args.source, loop=args.loop)
    if args.design == "slow":
        engine = Engine(
            open_source=open_source,
            open_sink=None,
            open_recording=partial(Recording, args.output),
            perception=SlowPerception.from_store(ModelStore()),
            rules=rules,
            stop_on_fault=True,
        )
        engine.start()
        engine.wait()
        return
    apply, source = FILTERS[args.design](Perception.from_store(ModelStore()), rules), open_source()
    recording = args.output and Recording(args.output, source.size, source.fps, overwrite=True)
    frames, ends_s, cpu_before_s = 0, time.monotonic() + (args.time or math.inf), time.process_time()
    with suppress(EndOfSource):
        while time.monotonic() < ends_s:
            if capture := source.read(1):
                picture = apply(capture.frame)
                frames += 1
                if recording:
                    recording.send(Frame(picture, capture.frame.time_s))
    if args.time:
        print(1000 * (time.process_time() - cpu_before_s) / frames)
    if recording:
        recording.close()


if __name__ == "__main__":
    main()
