"""Measure how often `Identity` accepts the presenter and strangers, with the real detector.

    python -m benchmarks.identity VIDEO... [--darker-skin NAME...] [--cache FILE]

Each video shows a different person, on whom the projection was not fitted. The person is enrolled from the
first frame, and every other sampled frame of every video is a probe, as recorded and in synthetic light.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from shroudcam.app.perception import QUICK_PIXELS, Perception
from shroudcam.filters.grid import grid_for, shrink
from shroudcam.filters.identity import SURE_SCORE, Person, prominence
from shroudcam.filters.light import brightness
from shroudcam.filters.lookahead.survey import people_in
from shroudcam.filters.palette import colours_of
from shroudcam.filters.rules import PERSON
from shroudcam.filters.verification import Observation, Verifier
from shroudcam.models.store import ModelStore
from shroudcam.values import Image, Size
from training.files import cached
from training.head_examples import change_light, read_frames

FRAMES_PER_VIDEO = 5
GRID = grid_for(Size(1280, 720))


class Sample(NamedTuple):
    light: str
    person: Person
    colours: Image


def compute_samples(perception: Perception, video: Path) -> list[Sample]:
    """Return the samples of the most prominent person. Both lights use the mask of the recorded frame."""
    random, samples = np.random.default_rng(list(video.stem.encode())), []
    for image in read_frames(video, FRAMES_PER_VIDEO):
        instances = perception.segmenter().segment(image, pixels=QUICK_PIXELS, masks_for=frozenset({PERSON}))
        if not (people := people_in(instances, GRID, SURE_SCORE)):
            continue
        person = max(people, key=prominence)
        images = {"same light": image}
        if samples:
            images["changed light"] = change_light(image, people[person].box, random)
        for light, lit in images.items():
            (instance,) = perception.head_embeddings.add_embeddings(lit, [people[person]])
            small = shrink(lit, GRID)
            colours = colours_of(cv2.convertScaleAbs(small, alpha=1 / brightness(small)))
            samples.append(Sample(light, replace(person, embedding=instance.embedding), colours))
    return samples


def run_trials(reference: Observation, probe: Observation, without_face: Observation) -> dict[str, bool]:
    verifier = Verifier.enrol_person(reference)
    colour_verifier = Verifier(replace(verifier.appearance, embedding=None))
    return {
        "after a loss": verifier.verify_person(probe, is_tracked=False) is not None,
        "tracked": verifier.verify_person(probe, is_tracked=True) is not None,
        "tracked, no face": verifier.verify_person(without_face, is_tracked=True) is not None,
        "at a cut, until the check": verifier.matches_colours(probe),
        "colours, after a loss": colour_verifier.verify_person(without_face, is_tracked=False) is not None,
        "colours, tracked": colour_verifier.verify_person(without_face, is_tracked=True) is not None,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--darker-skin", nargs="*", default=[], help="file names without suffix")
    parser.add_argument("--cache", type=Path, help="file that keeps the samples between runs")
    args = parser.parse_args()
    perception = Perception.from_store(ModelStore())
    samples = cached(
        args.cache, lambda: {video.stem: compute_samples(perception, video) for video in args.videos}
    )
    observations = {
        name: [
            (light, Observation(colours, person.mask, person.embedding), Observation(colours, person.mask))
            for light, person, colours in clip
        ]
        for name, clip in samples.items()
        if clip
    }
    results: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for name, ((_, reference, _), *_) in observations.items():
        skin = "darker" if name in args.darker_skin else "lighter"
        for probe_name, (_, *probes) in observations.items():
            for light, probe, without_face in probes:
                groups = [f"presenter, {light}" if probe_name == name else "stranger"]
                if args.darker_skin and (probe_name in args.darker_skin) == (name in args.darker_skin):
                    groups.append(f"{groups[0]}, {skin} skin")
                for trial, is_accepted in run_trials(reference, probe, without_face).items():
                    for group in groups:
                        results[trial][group].append(is_accepted)
    for trial, groups_accepted in results.items():
        print(trial)
        for group, accepted in sorted(groups_accepted.items()):
            print(f"  {group}: {sum(accepted)} of {len(accepted)} accepted ({np.mean(accepted):.1%})")


if __name__ == "__main__":
    main()
