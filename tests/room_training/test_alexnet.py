"""Training itself. The starting weights are made here, in the format of torchvision's."""

import signal
import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import cv2
import numpy as np
import onnx
import pytest

torch, torchvision = (
    pytest.importorskip(name, reason="training needs torch and torchvision")
    for name in ("torch", "torchvision")
)

from shroudcam.models import alexnet, alexnet_weights  # noqa: E402
from shroudcam.models.downloads import WebFile  # noqa: E402
from shroudcam.models.errors import ModelError  # noqa: E402
from shroudcam.models.onnx_rooms import OnnxRooms  # noqa: E402
from shroudcam.models.receipts import sha256_of  # noqa: E402
from shroudcam.models.store import ModelStore  # noqa: E402
from shroudcam.values import ShroudcamError  # noqa: E402
from tests.room_training.albums import picture  # noqa: E402


@pytest.fixture(scope="module")
def original():
    """Scaled as trained weights are, so that the picture reaches the last layer."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    network = torchvision.models.alexnet().eval()
    for weight in network.parameters():
        if weight.ndim > 1:
            torch.nn.init.kaiming_normal_(weight)
    return network


@pytest.fixture(scope="module")
def weights_file(original, tmp_path_factory):
    path = tmp_path_factory.mktemp("weights") / "alexnet.pth"
    torch.save(original.state_dict(), path)
    yield path
    path.unlink()


@pytest.fixture(autouse=True)
def _remove_large_files(tmp_path):
    yield
    for file in [*tmp_path.rglob("*.onnx"), *tmp_path.rglob("*.pth")]:
        file.unlink()


def pytorch_chances(network, image_bgr):
    """With torchvision's own pooling, and its own preparation of the picture."""
    preset = torchvision.models.AlexNet_Weights.IMAGENET1K_V1.transforms()
    values = torchvision.transforms.functional.to_tensor(cv2.cvtColor(image_bgr, cv2.COLOR_BGR2RGB))
    values = torchvision.transforms.functional.normalize(values, preset.mean, preset.std)
    network.avgpool = torch.nn.AdaptiveAvgPool2d(6)
    with torch.no_grad():
        return network.eval()(values[None]).softmax(1)[0].tolist()


def test_fine_tuning_writes_a_model_that_tells_the_rooms_apart(train_rooms, rooms, out, weights_file):
    (rooms / "Küche/broken.jpg").write_bytes(b"not a photo")
    result = train_rooms("--weights", weights_file, "--epochs", 5)
    assert "broken.jpg is damaged" in result.stderr
    assert "küche 2 1.00 1.00 1.00" in " ".join(result.stdout.split())
    assert '--rooms "rooms.onnx"' in result.stdout
    assert "Often missed" not in result.stdout
    assert sorted(file.name for file in out.iterdir()) == ["rooms-confusion.png", "rooms.onnx"]
    assert cv2.imread("rooms-confusion.png") is not None
    recogniser = OnnxRooms(out / "rooms.onnx")
    assert recogniser.recognise(picture(98, "blue"))["küche"] > 0.5
    assert recogniser.recognise(picture(99, "red"))["living room"] > 0.5


def test_rooms_that_are_often_missed_are_pointed_out(train_rooms, rooms):
    for photo in rooms.glob("*/*"):
        photo.write_bytes(cv2.imencode(".jpg", np.zeros((8, 8, 3), np.uint8))[1])
    assert "Often missed" in train_rooms("--from-scratch", "--epochs", 1).stdout


def test_the_same_seed_gives_the_same_file(train_rooms, out):
    def trained(seed):
        train_rooms("--from-scratch", "--epochs", 1, "--seed", seed, "--force")
        return sha256_of(out / "rooms.onnx")

    assert trained(1) == trained(1) != trained(2)


def test_from_a_file_the_export_is_torchvisions_network_with_a_new_last_layer(original, weights_file, out):
    network = alexnet.RoomNetwork("abc", alexnet_weights.read_weights(weights_file), seed=0)
    alexnet.export(network, out / "rooms.onnx")
    reference = torchvision.models.alexnet(num_classes=3)
    last = network.alexnet.classifier[6].state_dict(prefix="classifier.6.")
    reference.load_state_dict(original.state_dict() | last)
    image = cv2.resize(picture(0, "red"), (224, 224))
    ours = list(OnnxRooms(out / "rooms.onnx").recognise(image).values())
    assert ours == pytest.approx(pytorch_chances(reference, image), abs=1e-4)


def test_from_scratch_the_export_matches_pytorch_with_no_extra_layers(out):
    network = alexnet.RoomNetwork("ab", None, seed=0)
    images = np.stack([cv2.resize(picture(0, tint), (127, 127)) for tint in ("red", "blue")])
    list(alexnet.train(network, [(images[..., ::-1].copy(), np.arange(2))] * 8, 8))
    alexnet.export(network, out / "rooms.onnx")
    recogniser = OnnxRooms(out / "rooms.onnx")
    expected = [pytorch_chances(network.alexnet, image) for image in images]
    assert expected[0][0] > expected[1][0] + 0.05
    np.testing.assert_allclose([[*recogniser.recognise(one).values()] for one in images], expected, atol=1e-4)
    assert "BatchNormalization" not in {node.op_type for node in onnx.load(out / "rooms.onnx").graph.node}


def test_a_training_checkpoint_for_other_classes_is_read(original, tmp_path):
    state = {f"module.{name}": tensor for name, tensor in original.state_dict().items()}
    state["module.classifier.6.weight"] = torch.zeros(365, 4096)
    torch.save({"epoch": 3, "state_dict": state}, tmp_path / "checkpoint.pth")
    weights = alexnet_weights.read_weights(tmp_path / "checkpoint.pth")
    assert torch.equal(weights["features.0.weight"], original.features[0].weight)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ({"conv1.weight": torch.zeros(1)}, "it has no features.0.weight"),
        ({"features.0.weight": torch.zeros(64, 3, 3, 3)}, r"is \[64, 3, 3, 3\], not \[64, 3, 11, 11\]"),
        ({"features.0.weight": torch.full((64, 3, 11, 11), torch.nan)}, "invalid numbers"),
        (torch.zeros(1), "no state_dict"),
        (torch.nn.Linear(1, 1), "something other than a state_dict"),
    ],
)
def test_weights_that_do_not_fit_are_refused(train_rooms, tmp_path, out, stored, cause):
    torch.save(stored, tmp_path / "other.pth")
    with pytest.raises(ModelError, match=f"other.pth does not hold weights .*{cause}"):
        train_rooms("--weights", tmp_path / "other.pth")
    assert not list(out.iterdir())


def test_downloaded_weights_are_kept(weights_file, tmp_path, monkeypatch):
    monkeypatch.setenv("SHROUDCAM_CACHE", str(tmp_path))
    monkeypatch.delenv("SHROUDCAM_MODELS", raising=False)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=weights_file.parent)
    ) as host:
        served = replace(
            alexnet_weights.IMAGENET,
            size_bytes=weights_file.stat().st_size,
            sha256=sha256_of(weights_file),
            source=WebFile(f"http://127.0.0.1:{host.server_port}/{weights_file.name}"),
        )
        monkeypatch.setattr(alexnet_weights, "IMAGENET", served)
        threading.Thread(target=host.handle_request, daemon=True).start()
        fetched = alexnet_weights.imagenet_weights(ModelStore())
    assert fetched.keys() == alexnet_weights.imagenet_weights(ModelStore()).keys()


def test_the_pin_is_of_the_file_that_torchvision_names():
    pinned = alexnet_weights.IMAGENET
    assert pinned.source.url == torchvision.models.AlexNet_Weights.IMAGENET1K_V1.url
    assert pinned.source.url.endswith(f"-{pinned.sha256[:8]}.pth")


def test_offline_the_other_ways_to_start_are_named(train_rooms, tmp_path, monkeypatch):
    monkeypatch.setenv("SHROUDCAM_CACHE", str(tmp_path))
    with pytest.raises(ModelError, match=r"is missing in .*--weights, or pass --from-scratch"):
        train_rooms("--models", tmp_path)


def test_damaged_photos_do_not_count_towards_the_least_number(train_rooms, rooms):
    for photo in sorted((rooms / "Küche").iterdir())[4:]:
        photo.write_bytes(b"")
    with pytest.raises(ShroudcamError, match="küche has 4"):
        train_rooms("--from-scratch")


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a Unix signal")
def test_an_interrupted_run_keeps_the_old_model(rooms, out):
    (out / "rooms.onnx").write_text("old")
    command = [sys.executable, "-m", "shroudcam", "train-rooms", rooms, "--from-scratch", "--force"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        next(line for line in child.stderr if line.startswith("Training on"))
        child.send_signal(signal.SIGTERM)  # handled as Ctrl-C, which a test runner may have had ignored
        assert child.stderr.read() == "Error: Cancelled. Nothing was written.\n"
    assert child.returncode == 1
    assert [file.read_text() for file in out.iterdir()] == ["old"]
