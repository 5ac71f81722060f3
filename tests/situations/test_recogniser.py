"""There are no photos of the real thing, so a phrase's own vector stands in for a picture of it."""

from types import SimpleNamespace

import numpy as np
import pytest
from skimage import data

from shroudcam.models.errors import ModelOutputError
from shroudcam.models.pose import Joint, Pose
from shroudcam.models.prompts import load_prompts
from shroudcam.models.siglip import ImageEmbedder
from shroudcam.models.situation_body import read_body
from shroudcam.models.situations import SITUATIONS, SituationRecogniser
from shroudcam.values import WHOLE_FRAME, Instance, Size
from tests.situations.figures import BLACK, NAVY, SKIN_TONES, WHITE, Figure

OFFICE, BEDROOM, BATHROOM = {"office": 1.0}, {"bedroom": 1.0}, {"bathroom": 0.995, "kitchen": 0.005}
# Rows of the eyes, shoulders, hips and knees on a `Figure`'s picture, which is 144 high.
AT_A_DESK, STANDING, SEATED = (42, 78, 190, 290), (42, 78, 135, 200), (42, 78, 130, 140)


def seen(label, score=0.98):
    return Instance.boxed(label, score, WHOLE_FRAME)


def pose_of(rows):
    points = np.full((33, 2), (128.0, 500.0))
    points[Joint.NOSE] = 128, 52
    for name, half, row in zip(("EYE", "SHOULDER", "HIP", "KNEE"), (9, 40, 30, 30), rows, strict=True):
        points[[Joint[f"LEFT_{name}"], Joint[f"RIGHT_{name}"]]] = (128 + half, row), (128 - half, row)
    return Pose(points / (256, 144), (points[:, 1] < 144) * 1.0, 1.0, Size(256, 144), points[:2])


@pytest.fixture(scope="module")
def resembling():
    """An embedding that is nearer to that situation than to anything ordinary by so many log-odds."""
    prompts = load_prompts("situations")

    def embedding(situation, lead):
        direction = prompts[situation][0] - prompts["ordinary"][0] if lead > 0 else prompts["ordinary"][1]
        margin = 117 * ((prompts[situation] @ direction).max() - (prompts["ordinary"] @ direction).max())
        return direction * lead / margin

    return embedding


def verdict(store, embedding, rows, labels, rooms, *, watched=SITUATIONS, **looks):
    passes = []
    poses = SimpleNamespace(estimate=lambda image, box: rows and pose_of(rows))
    recogniser = SituationRecogniser(lambda image: passes.append(1) or embedding, store, poses)
    chances = recogniser.recognise(Figure(**looks).view()["small"], list(map(seen, labels)), rooms, watched)
    assert tuple(chances) == SITUATIONS
    assert sum(chances.values()) == pytest.approx(1)
    return max(chances, key=chances.get), len(passes)


@pytest.mark.parametrize(
    ("situation", "lead", "rows", "labels", "rooms", "looks"),
    [
        ("toilet", 0.5, SEATED, ["person"], BATHROOM, {}),
        ("toilet", 3, AT_A_DESK, ["person"], BATHROOM, {}),
        ("toilet", 3, SEATED, ["person", "toilet"], OFFICE, {}),
        ("shower", 0.5, STANDING, ["person"], BATHROOM, {}),
        ("shower", 1.5, AT_A_DESK, ["person"], BATHROOM, {"uncovered": 1.0}),
        ("shower", 3, None, ["person"], BATHROOM, {}),
        ("dressing", 0.5, AT_A_DESK, ["person"], OFFICE, {"uncovered": 1.0}),
        ("dressing", 4, None, ["person"], BEDROOM, {}),
        ("dressing", 4.5, STANDING, ["person"], BEDROOM, {}),
        ("sleeping", 0.5, None, ["person", "bed"], BEDROOM, {}),
        ("sleeping", 4.5, None, ["bed"], BEDROOM, {}),
    ],
)
def test_each_situation_is_within_reach(store, resembling, situation, lead, rows, labels, rooms, looks):
    assert verdict(store, resembling(situation, lead), rows, labels, rooms, **looks) == (situation, 1)


@pytest.mark.parametrize(
    ("situation", "lead", "rows", "labels", "rooms", "looks"),
    [
        ("toilet", 3, SEATED, ["person"], OFFICE, {}),
        ("toilet", -3, AT_A_DESK, ["person"], BATHROOM, {}),
        ("dressing", -2, STANDING, ["person"], BEDROOM, {"uncovered": 1.0}),
        ("sleeping", -2, AT_A_DESK, ["person", "bed"], BEDROOM, {}),
    ],
    ids=["a chair", "a call from a bathroom", "a beige top", "a bed behind"],
)
def test_one_kind_of_evidence_is_not_enough(store, resembling, situation, lead, rows, labels, rooms, looks):
    assert verdict(store, resembling(situation, lead), rows, labels, rooms, **looks) == ("ordinary", 1)


def test_siglip_is_spared_when_it_could_change_nothing(store, resembling):
    asleep = resembling("sleeping", 5)
    assert verdict(store, asleep, AT_A_DESK, ["person", "laptop"], OFFICE) == ("ordinary", 0)
    assert verdict(store, asleep, None, ["chair"], OFFICE) == ("empty", 0)
    assert verdict(store, asleep, AT_A_DESK, ["person", "bed"], BEDROOM, watched={"toilet"}) == (
        "ordinary",
        0,
    )


def test_what_is_not_a_number_is_an_error(store):
    with pytest.raises(ModelOutputError):
        verdict(store, np.full(768, np.nan), SEATED, ["person"], BATHROOM)
    with pytest.raises(ModelOutputError):
        verdict(store, np.zeros(768), SEATED, ["person"], {"bathroom": np.nan})


@pytest.mark.parametrize("top_bgr", [WHITE, NAVY, BLACK])
@pytest.mark.parametrize("skin_bgr", SKIN_TONES)
def test_skin_is_told_from_clothes_in_every_tone(skin_bgr, top_bgr):
    clothed, bare = (Figure(skin_bgr, top_bgr, uncovered=share).view()["small"] for share in (0.0, 1.0))
    assert read_body(clothed, pose_of(AT_A_DESK)).bare_torso < 0.1
    assert read_body(bare, pose_of(AT_A_DESK)).bare_torso > 0.9


def test_the_real_models_find_a_portrait_ordinary_wherever_it_is_said_to_be(store):
    recogniser = SituationRecogniser(ImageEmbedder(store), store)
    portrait = data.astronaut()[..., ::-1].copy()
    for rooms in (None, BEDROOM, BATHROOM):
        assert recogniser.recognise(portrait, [seen("person"), seen("bed")], rooms)["ordinary"] > 0.8
