"""Train the mask head on one core: python -m training.train_mask_head DATA"""

import argparse
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor, nn
from torch.nn import functional

from shroudcam.models.detr_graph import PROJECTIONS_FILE
from shroudcam.models.downloads import DETR_WEIGHTS
from shroudcam.models.recipe import DATA
from shroudcam.models.runtime import Array
from shroudcam.models.store import ModelStore
from shroudcam.models.torch_export import export_onnx
from training.descent import descend
from training.files import cached
from training.mask_examples import Example, collect, fit_projections

BATCH = 16
INPUTS = ("coarse", "medium", "fine", "query")


def block(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2, mode="bilinear")


class MaskHead(nn.Module):
    """A small U-Net: it decides at 7 and 14 cells across, and sharpens at 28 and 56."""

    def __init__(self, coarse: int, medium: int) -> None:
        super().__init__()
        self.query = nn.Sequential(nn.Dropout(0.3), nn.Linear(256, 64))
        self.enter = nn.Sequential(nn.Dropout2d(0.05), block(coarse, 64, 1))
        self.at14 = block(64, 64)
        self.at7 = nn.Sequential(block(64, 64, stride=2), block(64, 64), block(64, 64))
        self.leave14 = nn.Sequential(block(64, 48), block(48, 24, 1))
        self.enter28 = block(medium, 24, 1)
        self.at28 = nn.Sequential(block(24, 24), block(24, 16))
        self.colour = block(3, 16, 3, stride=2)
        # Four outputs for each cell give the last doubling for a quarter of the work.
        self.leave28 = nn.Sequential(block(32, 16), nn.Conv2d(16, 4, 3, padding=1), nn.PixelShuffle(2))
        self.draft = nn.Conv2d(16, 1, 1)

    def forward(self, coarse: Tensor, medium: Tensor, fine: Tensor, query: Tensor) -> Tensor:
        coarse, medium, fine = (x.permute(0, 3, 1, 2) for x in (coarse, medium, fine))
        x = self.at14(self.enter(coarse) + self.query(query)[:, :, None, None] * 0.3)
        x = self.leave14(x + doubled(self.at7(x)))
        x = self.at28(doubled(x) + self.enter28(medium))
        return (doubled(self.draft(x)) + self.leave28(torch.cat([x, self.colour(fine)], 1)))[:, 0]


def batch(examples: list[Example], random: np.random.Generator) -> tuple[list[Tensor], Tensor]:
    samples = [examples[index].sample(random) for index in random.integers(len(examples), size=BATCH)]
    inputs = [torch.from_numpy(np.stack([sample[name] for sample, _ in samples])) for name in INPUTS]
    return inputs, torch.from_numpy(np.stack([target for _, target in samples]))


def train(examples: list[Example], steps: int) -> MaskHead:
    random = np.random.default_rng(0)
    inputs, _ = batch(examples, random)
    head = MaskHead(inputs[0].shape[-1], inputs[1].shape[-1]).to(memory_format=torch.channels_last)

    def loss_at(_: int) -> Tensor:
        inputs, target = batch(examples, random)
        if random.random() < 0.5:  # a mirrored crop is a new shape; only the coordinates must stay
            coordinates = inputs[0][..., -2:]
            inputs[:3], target = [x.flip(2) for x in inputs[:3]], target.flip(2)
            inputs[0][..., -2:] = coordinates
        logits = head(*inputs)
        chances = logits.sigmoid()
        shared = (chances * target).sum((1, 2))
        overlap = (shared / ((chances + target).sum((1, 2)) - shared + 1)).mean()
        # Cross-entropy keeps the chances honest, so that a low cut really does cover more.
        return functional.binary_cross_entropy_with_logits(logits, target) + 0.5 * (1 - overlap)

    descend(head, loss_at, steps, rate=5e-3, decay=0.1)
    return head


def export(head: MaskHead, examples: list[Example], target: Path) -> None:
    inputs, _ = batch(examples, np.random.default_rng(0))
    export_onnx(head, dict(zip(INPUTS, inputs, strict=True)), "logits", target, free_axes={0: "objects"})


def features_in(data: Path) -> tuple[dict[str, Array], list[Example]]:
    weights, annotations = ModelStore().downloaded(DETR_WEIGHTS), data / "coco/train/instances.json"
    projections = fit_projections(weights, annotations)
    return projections, collect(weights, annotations, projections)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds coco/train")
    parser.add_argument("--steps", type=int, default=3600)
    parser.add_argument("--cache", type=Path, help="a file that keeps the detector's features between runs")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    projections, examples = cached(arguments.cache, lambda: features_in(arguments.data))
    print(f"{len(examples)} examples", flush=True)
    export(train(examples, arguments.steps), examples, DATA / "mask_head.onnx")
    PROJECTIONS_FILE.write_bytes(save(projections))


if __name__ == "__main__":
    main()
