import cv2
import numpy as np
import pytest
from skimage import data

from shroudcam.app.lookout.core import Lookout
from shroudcam.app.lookout.follower import Follower
from shroudcam.app.lookout.models import LookoutModels
from shroudcam.app.lookout.suspicion import SURE
from shroudcam.app.shared_models import SharedModels
from shroudcam.models.errors import ModelOutputError
from shroudcam.models.photo_taking import PhotoTakingJudge
from shroudcam.models.pose import Joint
from shroudcam.models.store import ModelStore
from shroudcam.values import WHOLE_FRAME, Box, Frame, Instance

ASTRONAUT, CAMERAMAN = Box(0.04, 0.03, 0.72, 1.0), Box(0.0, 0.12, 0.65, 1.0)


@pytest.fixture(scope="module")
def models():
    store = ModelStore()
    return LookoutModels(store, SharedModels(store).siglip)


@pytest.fixture(scope="module")
def astronaut():
    return data.astronaut()[..., ::-1].copy()


@pytest.fixture(scope="module")
def cameraman():
    return cv2.cvtColor(data.camera(), cv2.COLOR_GRAY2BGR)


def test_joints_are_in_shares_of_a_wide_frame(models, astronaut):
    wide = cv2.copyMakeBorder(astronaut, 0, 0, 512, 0, cv2.BORDER_CONSTANT)
    pose = models.poses().estimate(wide, Box(0.52, 0.03, 0.86, 1.0))
    assert pose.pixels[Joint.NOSE] == pytest.approx((512 + 224, 125), abs=15)
    assert pose.points[Joint.RIGHT_SHOULDER, 0] < pose.neck[0] < pose.points[Joint.LEFT_SHOULDER, 0]
    assert pose.visibility[Joint.NOSE] > 0.9
    assert pose.visibility[Joint.LEFT_ANKLE] == 0


@pytest.mark.parametrize("box", [WHOLE_FRAME, Box(0.5, 0.5, 0.5, 0.5), Box(*[float("nan")] * 4)])
def test_no_pose_where_nobody_is(models, box):
    assert models.poses().estimate(np.full((360, 640, 3), 120, np.uint8), box) is None


def test_someone_is_followed_without_the_detector(models, astronaut):
    follower = Follower(Box(0.02, 0.03, 0.36, 1.0))
    for step in range(11):
        frame = cv2.copyMakeBorder(astronaut, 0, 0, 25 * step, 512 - 25 * step, cv2.BORDER_CONSTANT)
        follower.advance(Frame(frame, step / 10), models.poses())
    assert follower.pose.pixels[Joint.NOSE] == pytest.approx((250 + 224, 125), abs=15)
    assert follower.box.x0 < follower.pose.neck[0] < follower.box.x1
    assert follower.box.x0 > 0.15


def test_the_judge_tells_a_cameraman_from_an_astronaut(models, astronaut, cameraman):
    people = [
        Instance.boxed("person", 0.99, Box(0.02, 0.03, 0.36, 1.0)),
        Instance.boxed("person", 0.99, Box(0.5, 0.12, 0.82, 1.0)),
    ]
    rest = [Instance.boxed("person", 0.2, WHOLE_FRAME), Instance.boxed("cup", 0.9, ASTRONAUT)]
    chances = dict(models.judge().judge(np.hstack([astronaut, cameraman]), people + rest))
    assert chances.keys() == set(people)
    # SURE is the threshold of an event. The astronaut scores 0.48 in fp32, within int8 noise of LIKELY.
    assert chances[people[0]] < SURE < chances[people[1]]


def test_a_cameraman_who_stands_there_is_an_event(models, cameraman):
    lookout = Lookout(models)
    assert not lookout.step(Frame(cameraman, 0.0), [CAMERAMAN])
    [event] = lookout.step(Frame(cameraman, 0.5))
    assert (event.start_s, event.is_over) == (0.0, False)


def test_nan_is_an_error(models, astronaut):
    judge = PhotoTakingJudge(lambda image: np.full(768, np.nan), models.poses())
    with pytest.raises(ModelOutputError):
        judge.chance(astronaut, ASTRONAUT, None, ())
