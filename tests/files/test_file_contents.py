"""No page or audio track vanishes silently, and the report names zones."""

import cv2
import pytest

from shroudcam.app.files import clips
from shroudcam.app.files.examiner import Examiner
from shroudcam.app.files.report import Status
from shroudcam.filters.rules import Rules
from shroudcam.media.photo import read_photo
from shroudcam.media.playback import Playback
from shroudcam.media.ports import SourceError
from shroudcam.values import Box
from tests.files.scene import ALONE_S, SCENE, TOGETHER_S, actor_shown
from tests.media.clips import alike, card, make_clip, stream_types
from tests.media.test_photo_frames import FRAMES, save_images


@pytest.fixture(params=[b"A_XYZ", b"A_DTS"], ids=["unknown codec", "mislabeled codec"])
def unreadable_audio_clip(tmp_path, request):
    path = make_clip(tmp_path / "in.mkv", sound=["aac", "ac3"])
    path.write_bytes(path.read_bytes().replace(b"A_AC3", request.param))
    return path


def filter_video(source, perception, **options):
    output = source.with_name("out.mkv")
    return clips.filter_video(source, output, Rules(), Examiner(perception), lambda _: None, **options)


def test_filter_video_refuses_unreadable_audio_before_analysis(
    unreadable_audio_clip, perception, monkeypatch
):
    monkeypatch.setattr(clips, "filter_clip", lambda *_: pytest.fail("The analysis started."))
    with pytest.raises(SourceError, match=r"audio track 2 .*--drop-unreadable-audio"):
        filter_video(unreadable_audio_clip, perception)
    assert list(unreadable_audio_clip.parent.iterdir()) == [unreadable_audio_clip]


def test_filter_video_drops_and_names_unreadable_audio_on_request(unreadable_audio_clip, perception):
    outcome = filter_video(unreadable_audio_clip, perception, drop_unreadable_audio=True)
    assert outcome.status is Status.FILTERED
    assert "audio track 2" in outcome.reason
    assert stream_types(outcome.output) == ["video", "audio"]


def test_playback_ignores_unreadable_audio(unreadable_audio_clip):
    playback = Playback(unreadable_audio_clip)
    assert alike(playback.read(timeout_s=5).frame.image_bgr, card())
    playback.close()


def test_job_filters_every_page(job, tmp_path):
    pages = [cv2.resize(SCENE.frame_at(ALONE_S), (960, 540)), SCENE.frame_at(TOGETHER_S)]
    job("person").run(save_images(tmp_path / "in.tiff", pages), tmp_path / "out.tiff")
    first, second = (page.image_bgr for page in read_photo(tmp_path / "out.tiff").iter_frames())
    assert first.shape == pages[0].shape
    assert actor_shown(cv2.resize(first, SCENE.size), "presenter", ALONE_S) < 0.03
    assert actor_shown(second, "bystander", TOGETHER_S) < 0.03
    assert actor_shown(second, "cat", TOGETHER_S) == 1


@pytest.mark.parametrize("name", ["in.tiff", "in.png"])
def test_job_withholds_file_if_only_middle_image_matches(job, tmp_path, name):
    source = save_images(tmp_path / name, [card(*SCENE.size), SCENE.frame_at(ALONE_S), card(*SCENE.size)])
    (outcome,) = job(withhold=frozenset({"person"})).run(source, source.with_stem("out")).files
    assert (outcome.status, outcome.reason) == (Status.WITHHELD, "person")
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize("name", ["in.tiff", "in.gif", "in.mp4"])
def test_job_reports_zone_as_hidden(job, tmp_path, name):
    source = make_clip(tmp_path / name) if name == "in.mp4" else save_images(tmp_path / name, FRAMES)
    (outcome,) = job(rules=Rules(zones=(Box(0, 0, 0.5, 0.5),))).run(source, source.with_stem("out")).files
    assert [span.label for span in outcome.hidden] == ["zone"]
