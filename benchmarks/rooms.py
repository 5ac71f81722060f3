"""Cross-validate room recognition: python -m benchmarks.rooms DATA STANFORD"""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from shroudcam.app.room_training.scores import Scores
from shroudcam.filters.buffers import CANDIDATE_SCORE
from shroudcam.models.prompts import softmax
from shroudcam.models.room_names import ROOM_CLASSES, ROOM_NAMES
from shroudcam.models.room_probe import RoomProbe
from shroudcam.models.runtime import Array
from shroudcam.models.situation_evidence import signs_of
from shroudcam.values import WHOLE_FRAME
from training.room_examples import FOLD_COUNT, Example
from training.train_room_probe import embed_examples, fit_probe

CUTS = (0.15, 0.3)  # the chance at which a room counts as a candidate
_BATHROOM_INDEX = ROOM_CLASSES.index("bathroom")


def summary(chances: Array, truths: Array, rooms: tuple[str, ...]) -> str:
    """Every room competes, also those of which the data has no photo."""
    scores = Scores.of(rooms, zip(truths, np.array(rooms)[chances.argmax(axis=1)], strict=True))
    each = (f"{room} {f1:.2f}" for room, f1 in sorted(zip(rooms, scores.f1, strict=True)) if room in truths)
    lines = [
        f"macro F1 {scores.macro_f1:.3f} ({', '.join(each)}), "
        f"accuracy {scores.accuracy:.3f}, mean top chance {chances.max(axis=1).mean():.3f}"
    ]
    for cut in CUTS:
        candidates = chances >= cut
        right = candidates[np.arange(len(truths)), [rooms.index(truth) for truth in truths]]
        is_bathroom, maybe_bathroom = truths == "bathroom", candidates[:, rooms.index("bathroom")]
        lines.append(
            f"    at {cut}: true room a candidate {right.mean():.1%}, "
            f"bathrooms missed {np.sum(is_bathroom & ~maybe_bathroom)}/{is_bathroom.sum()}, "
            f"false bathrooms {np.sum(~is_bathroom & maybe_bathroom)}/{np.sum(~is_bathroom)}"
        )
    return "\n".join(lines)


def cross_validate(examples: Sequence[Example], embeddings: Array) -> Array:
    """Each example's probabilities, from a probe that saw neither its source nor its presenter."""
    probabilities = np.zeros((len(examples), len(ROOM_CLASSES)))
    for fold in range(FOLD_COUNT):
        is_test = np.array([example.fold == fold for example in examples])
        probe = RoomProbe(fit_probe(list(compress(examples, ~is_test)), embeddings[~is_test]))
        probabilities[is_test] = [list(probe.classify(row).values()) for row in embeddings[is_test]]
    return probabilities


def classify_zero_shot(embeddings: Array) -> Array:
    """The baseline: the phrases of `ROOM_NAMES` alone."""
    all_logits = map(RoomProbe().compute_zero_shot_logits, embeddings)
    return np.array([softmax([logits[room] for room in ROOM_NAMES]) for logits in all_logits])


def print_report(examples: Sequence[Example], probabilities: Array) -> None:
    groups, sources, rooms = np.array([(one.group, one.source, one.room or "") for one in examples]).T
    bathroom = probabilities[:, _BATHROOM_INDEX]
    is_candidate, is_pasted = probabilities >= CANDIDATE_SCORE, np.isin(groups, ("wide", "tight"))
    is_call, is_bathroom = groups == "call", rooms == "bathroom"
    call_means = np.array([bathroom[is_call & (sources == clip)].mean() for clip in set(sources[is_call])])
    rows = {"calls taken for a bathroom, mean of three looks": call_means >= CANDIDATE_SCORE}
    for group in dict.fromkeys(groups):
        rows[f"{group}: false bathrooms"] = is_candidate[(groups == group) & ~is_bathroom, _BATHROOM_INDEX]
        rows[f"{group}: bathrooms found"] = is_candidate[(groups == group) & is_bathroom, _BATHROOM_INDEX]
    for index, room in enumerate(ROOM_NAMES):
        rows[f"{room} found behind a presenter"] = is_candidate[is_pasted & (rooms == room), index]
    bedrooms = is_candidate[is_pasted & (rooms == "bedroom")]
    rows["bedroom found, or taken for a bathroom"] = (
        bedrooms[:, ROOM_CLASSES.index("bedroom")] | bedrooms[:, _BATHROOM_INDEX]
    )
    for name, hits in rows.items():
        if len(hits):
            print(f"  {name}: {hits.sum()}/{len(hits)} ({hits.mean():.1%})")
    signs = np.array([signs_of(WHOLE_FRAME, None, (), {"bathroom": one})["bathroom"] for one in bathroom])
    print(
        f"  mean bathroom evidence for private moments: {signs[is_pasted & is_bathroom].mean():.2f} "
        f"in bathrooms, {signs[is_call].mean():.3f} in calls"
    )


def main() -> None:
    examples, embeddings = embed_examples(__doc__)
    print("Ten rooms, zero-shot")
    print_report(examples, classify_zero_shot(embeddings))
    print(f"Shipped design, {FOLD_COUNT}-fold cross-validation")
    print_report(examples, cross_validate(examples, embeddings))


if __name__ == "__main__":
    main()
