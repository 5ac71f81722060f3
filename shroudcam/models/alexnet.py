"""Train torchvision's AlexNet to tell rooms apart, and export it for `OnnxRooms`. Needs PyTorch."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models import alexnet

from shroudcam.models.alexnet_weights import Weights
from shroudcam.models.errors import ModelError
from shroudcam.models.onnx_rooms import INPUT, OUTPUT, room_metadata
from shroudcam.models.runtime import Array
from shroudcam.models.torch_export import export_onnx


@dataclass(frozen=True)
class Regimen:
    side: int
    epochs: int
    rates: tuple[float, float, float]  # of the convolutions, the hidden dense layers and the last layer


FINE_TUNING = Regimen(side=224, epochs=10, rates=(3e-5, 3e-5, 1e-3))
# A few hundred photos teach no fine detail, and this size takes a third of the time.
FROM_SCRATCH = Regimen(side=127, epochs=40, rates=(1e-3, 1.5e-4, 1.5e-4))

_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's
_GRID = 6  # the dense layers take this many cells across


class RoomNetwork(nn.Module):
    """From bytes to logits. With no `weights`, it starts from noise that the seed decides."""

    def __init__(self, rooms: Sequence[str], weights: Weights | None, *, seed: int) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.rooms = tuple(rooms)
        self.regimen = FROM_SCRATCH if weights is None else FINE_TUNING
        self.alexnet = alexnet(num_classes=len(rooms))
        # At both of our sizes this equals AlexNet's adaptive pooling, which ONNX cannot express.
        self.alexnet.avgpool = nn.Upsample(_GRID)
        if weights is None:
            self.alexnet.features = nn.Sequential(*_batch_normalised(self.alexnet.features))
        else:
            self.alexnet.load_state_dict(weights, strict=False)
        self.mean = nn.Buffer(torch.tensor(_MEAN) * 255)
        self.spread = nn.Buffer(torch.tensor(_SPREAD) * 255)

    def forward(self, images_rgb: Tensor) -> Tensor:
        logits: Tensor = self.alexnet(((images_rgb.float() - self.mean) / self.spread).permute(0, 3, 1, 2))
        return logits


def training_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def train(network: RoomNetwork, batches: Iterable[tuple[Array, Array]], steps: int) -> Iterator[float]:
    """Learn from `steps` batches of pictures and room numbers, and give the loss of each."""
    device, rates = training_device(), network.regimen.rates
    network.to(device, memory_format=torch.channels_last).train()
    dense = network.alexnet.classifier
    parts = (network.alexnet.features, dense[:-1], dense[-1])
    groups = [{"params": part.parameters(), "lr": rate} for part, rate in zip(parts, rates, strict=True)]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: _rate_share(step, steps))
    for pictures, rooms in batches:
        logits = network(torch.from_numpy(pictures).to(device))
        # Smoothing curbs overconfidence, so that a doubtful room leaves its rivals' rules in force.
        loss = functional.cross_entropy(logits, torch.from_numpy(rooms).to(device), label_smoothing=0.1)
        if not loss.isfinite():
            raise ModelError("Training gave invalid numbers. Try other --weights or another --seed.")
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        yield loss.item()


def export(network: RoomNetwork, target: Path) -> None:
    side = network.regimen.side
    export_onnx(
        nn.Sequential(network, nn.Softmax(dim=1)).cpu().eval(),
        {INPUT: torch.zeros(1, side, side, 3, dtype=torch.uint8)},
        OUTPUT,
        target,
        free_axes={0: "pictures"},
        metadata=room_metadata(network.rooms, side),
    )


def _batch_normalised(layers: Iterable[nn.Module]) -> Iterator[nn.Module]:
    """From noise, AlexNet learns slowly without these. Export folds them into the convolutions."""
    for layer in layers:
        yield layer
        if isinstance(layer, nn.Conv2d):
            yield nn.BatchNorm2d(layer.out_channels)


def _rate_share(step: int, steps: int) -> float:
    """Up over the first tenth, and down along a cosine."""
    return min(1, (step + 1) * 10 / steps) * (1 + math.cos(math.pi * step / steps)) / 2
