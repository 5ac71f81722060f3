import subprocess
import sys

from shroudcam.models.catalog import fetch_all, statuses
from shroudcam.models.recipe import DATA
from shroudcam.models.store import ModelStore

WARM_START = """
import sys
events = []
sys.addaudithook(lambda event, _: event.startswith("socket.") and events.append(event))

import numpy as np
from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.matte import SelfieMatte
from shroudcam.models.rooms import SiglipRooms
from shroudcam.models.store import ModelStore

store, image = ModelStore(), np.zeros((144, 256, 3), np.uint8)
SiglipRooms(store).recognise(image, SelfieMatte(store)(image))
DetrSegmenter(store).segment(image, pixels=96 * 96)
print(events, sorted({"huggingface_hub", "onnx", "unearth", "sentencepiece"} & set(sys.modules)))
"""


def test_nothing_is_ready_in_an_empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SHROUDCAM_CACHE", str(tmp_path))
    assert [status.ready for status in statuses(ModelStore())] == [False] * 5
    assert not list(tmp_path.iterdir())


def test_after_fetching_a_start_is_silent_light_and_offline(store):
    fetch_all(store)
    assert all(status.ready for status in statuses(store))
    child = subprocess.run([sys.executable, "-c", WARM_START], capture_output=True, text=True)
    assert (child.stdout.strip(), child.stderr) == ("[] []", "")


def test_the_shipped_weights_stay_small():
    assert sum(path.stat().st_size for path in DATA.iterdir()) < 3_000_000
