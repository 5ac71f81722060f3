import os
import re
import subprocess

import numpy as np
import pytest

from tests.devices import rig
from tests.devices.guest import BROWSER_VARIABLE

pytestmark = [
    pytest.mark.devices,
    pytest.mark.skipif(
        not os.environ.get(BROWSER_VARIABLE), reason=f"install chromium and set {BROWSER_VARIABLE}=1"
    ),
]

PAGE = """<script type="module">
const [track] = (await navigator.mediaDevices.getUserMedia({video: true})).getVideoTracks();
const {value: frame} = await new MediaStreamTrackProcessor({track}).readable.getReader().read();
const context = new OffscreenCanvas(320, 180).getContext("2d", {willReadFrequently: true});
context.drawImage(frame, 0, 0, 320, 180);
const at = x => context.getImageData(x, 90, 1, 1).data.slice(0, 3);
console.log(`seen on ${track.label}: ${at(80)},${at(240)};`);
</script>"""


def test_chromium_lists_the_camera_and_draws_it_unmirrored(loopback, tmp_path):
    (page := tmp_path / "call.html").write_text(PAGE)
    image = rig.flat((0, 0, 255))
    image[:, 160:] = (255, 0, 0)
    # The guest has only root, for whom Chromium's sandbox does not start.
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--use-fake-ui-for-media-stream"]
    flags += [
        "--enable-logging=stderr",
        f"--user-data-dir={tmp_path / 'profile'}",
        "--remote-debugging-port=0",
    ]
    command = ("timeout", "300", "chromium", *flags, page.as_uri())
    with rig.sending(image), rig.running(*command, stderr=subprocess.PIPE, text=True) as browser:
        said = next((line for line in browser.stderr if "CONSOLE" in line), "nothing")
    seen = re.search(r"seen on Shroudcam.*?: ([\d,]+);", said)
    assert seen, said
    assert rig.near(np.array(seen[1].split(","), int), (255, 0, 0, 0, 0, 255), tolerance=12)
