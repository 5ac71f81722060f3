"""What users of similar tools ran into, where no other test has it. docs/privacy.md lists them all."""

import subprocess
import sys

import numpy as np
import pytest

from shroudcam.app.engine import Engine
from shroudcam.app.perception import Perception
from shroudcam.app.status import Mode
from shroudcam.filters.rules import Rules
from shroudcam.media.ports import Capture, EndOfSource
from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.matte import SelfieMatte
from shroudcam.models.runtime import Network
from shroudcam.models.siglip import ImageEmbedder
from shroudcam.models.store import ModelStore
from shroudcam.values import Frame, Size
from tests.faults.call import SETTINGS, Call
from tests.faults.sequences import simulation
from tests.filters.stage import WIDTH, Stage, presenter, stranger
from tests.media.clips import RED, alike, card

THREADS_AT_WORK = """
import shroudcam, cv2, numpy as np, psutil
from shroudcam.app.perception import Perception
from shroudcam.models.store import ModelStore

before = psutil.Process().num_threads()
models, image = Perception.from_store(ModelStore()), np.zeros((720, 1280, 3), np.uint8)
models.matte()(cv2.GaussianBlur(image, (5, 5), 0))
models.segmenter().segment(image, pixels=96 * 96)
np.ones((512, 512)) @ np.ones((512, 512))
print(before, psutil.Process().num_threads())
"""


def test_the_output_stays_open_across_every_toggle():
    with simulation():
        call = Call()
        call.start()
        for setting, values in SETTINGS.items():
            for value in (*values, values[0]):
                call.change((setting, value), length=(2, 0.3))
        call.teardown()
    assert call.world.outputs_opened == 1


class OneFrame:
    """A camera with one picture to give, and the output that gets it."""

    name, fps = "One frame", 30.0

    def __init__(self, size):
        self.size, self.sent, self._left = size, [], [card(*size)]

    def read(self, timeout_s):
        if not self._left:
            raise EndOfSource
        return Capture(Frame(self._left.pop(), 0), 0, 0)

    def send(self, frame):
        self.sent.append(frame.image_bgr)

    def close(self):
        pass


@pytest.mark.parametrize(
    ("size", "expected", "bar"), [(Size(853, 480), (540, 960), 0), (Size(720, 1280), (720, 1280), 437)]
)
def test_an_odd_or_portrait_camera_comes_out_at_a_standard_size_unstretched_and_unflipped(
    size, expected, bar, tmp_path, monkeypatch
):
    monkeypatch.setenv("SHROUDCAM_HOME", str(tmp_path))
    ends = OneFrame(size)
    engine = Engine(
        open_source=lambda: ends,
        open_sink=lambda size, fps: ends,
        perception=Perception(matte=object, segmenter=object, rooms=object),
        rules=Rules(),
    )
    engine.set_mode(Mode.UNPROTECTED)
    engine.start()
    engine.wait()
    assert {image.shape[:2] for image in ends.sent} == {expected}
    picture, (height, width) = ends.sent[1], expected
    assert alike(picture[:, bar : width - bar], card(width - 2 * bar, height))
    assert not picture[:, :bar].any()


def test_red_reaches_the_models_as_red(monkeypatch):
    store, red, seen = ModelStore(), np.full((144, 256, 3), RED, np.uint8), []
    run = Network.run

    def watch(network, inputs, **options):
        seen.append(inputs["image_rgb"].reshape(-1, 3)[0].argmax())
        return run(network, inputs, **options)

    monkeypatch.setattr(Network, "run", watch)
    DetrSegmenter(store).segment(red, pixels=96 * 96, masks_for=())
    ImageEmbedder(store)(red)
    (matte := SelfieMatte(store))(red)
    assert [*seen, matte._rgb[0, 0].argmax()] == [0, 0, 0]


def test_no_library_starts_a_pool_of_threads():
    done = subprocess.run([sys.executable, "-c", THREADS_AT_WORK], capture_output=True, text=True)
    assert done.stdout.split() == ["1", "1"], done.stderr


def test_a_bystander_who_crosses_in_front_is_hidden_and_the_presenter_comes_back():
    stage = Stage(Rules(frozenset({"bystanders"})), [me := presenter(), other := stranger(WIDTH)])
    stage.play(60)
    while other.x > -other.width:
        other.x -= 14
        stage.play()
        assert stage.shown(other) < 0.02
    stage.play(30)
    assert stage.shown(me) > 0.9
