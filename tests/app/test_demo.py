import av
import cv2
import pytest

from shroudcam.app.demo import run_demo
from shroudcam.app.demo_scene import DemoScene
from shroudcam.models.store import ModelStore
from shroudcam.values import ShroudcamError, Size


def test_the_demo_shows_the_cup_and_the_bystander_on_one_side_only(tmp_path):
    video, picture = run_demo(tmp_path / "new" / "folder", ModelStore())

    scene, sheet = DemoScene(Size(800, 450)), cv2.imread(str(picture))
    unchanged = cv2.absdiff(sheet[-450:, :800], sheet[-450:, -800:]).max(axis=2) < 20
    shown = {
        actor: unchanged[scene.mask_at(actor, 8.5) == 255].mean()
        for actor in ("cup", "bystander", "presenter")
    }
    assert shown["cup"] < 0.2 and shown["bystander"] < 0.2 and shown["presenter"] > 0.8
    with av.open(video) as container:
        assert container.duration / av.time_base == pytest.approx(scene.duration_s, abs=1.5)
        assert next(container.decode(video=0)).width == sheet.shape[1]


def test_missing_models_are_explained_and_leave_no_files(tmp_path, monkeypatch):
    monkeypatch.setenv("SHROUDCAM_CACHE", str(tmp_path / "cache"))
    with pytest.raises(ShroudcamError, match="is missing in"):
        run_demo(tmp_path / "demo", ModelStore(tmp_path / "no-models"))
    assert not list((tmp_path / "demo").iterdir())


def test_repeated_demo_replaces_only_its_own_unmodified_output(tmp_path, monkeypatch):
    def write_comparison(scene, recording, target):
        target.write_text("demo")
        return DemoScene(Size(64, 36)).frame_at(0)

    monkeypatch.setattr("shroudcam.app.demo._play", lambda *_: None)
    monkeypatch.setattr("shroudcam.app.demo._write_comparison", write_comparison)
    video, picture = run_demo(tmp_path / "demo", ModelStore())
    assert run_demo(tmp_path / "demo", ModelStore()) == (video, picture)
    video.write_text("edited")
    assert [run_demo(tmp_path / "demo", ModelStore())[0].name for _ in range(2)] == ["before-after-2.mp4"] * 2
    assert video.read_text() == "edited"
