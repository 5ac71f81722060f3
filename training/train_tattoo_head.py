"""Train the tattoo head on one core: python -m training.train_tattoo_head DATA"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from shroudcam.models.dino import Dino
from shroudcam.models.store import ModelStore
from shroudcam.models.tattoo_head import HEAD_FILE
from shroudcam.models.torch_export import export_onnx
from training.descent import descend
from training.files import cached
from training.tattoo_examples import BOX_CORE, BOX_RIM, CLEAR, GRIDS, INK, Collages, Example
from training.tattoo_people import people_in

BATCH, FEATURES = 8, 384
# For each kind of pixel, how much it argues for a tattoo and against one. Boxes are loose, so their rims
# count for less; ink on people is small and is what a webcam sees, so it counts for much.
FOR = {BOX_CORE: 1.5, BOX_RIM: 0.6, INK: 5.0}
AGAINST = {CLEAR: 1.0}


class TattooHead(nn.Module):
    """Each patch is judged by itself, and then corrected by its neighbours."""

    def __init__(self) -> None:
        super().__init__()
        self.own = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(FEATURES, 96), nn.ReLU(), nn.Linear(96, 24), nn.ReLU()
        )
        self.verdict = nn.Conv2d(24, 1, 1)
        self.correction = nn.Sequential(
            nn.Conv2d(24, 24, 3, padding=1, padding_mode="replicate"),
            nn.ReLU(),
            nn.Conv2d(24, 1, 3, padding=1, padding_mode="replicate"),
        )

    def forward(self, patches: Tensor) -> Tensor:
        x = self.own(patches * FEATURES**0.5).permute(0, 3, 1, 2)
        return (self.verdict(x) + self.correction(x))[:, 0]


def train(examples: list[Example], steps: int) -> TattooHead:
    torch.manual_seed(0)
    random, head = np.random.default_rng(0), TattooHead()
    by_shape = [[one for one in examples if one.kinds.shape[1::-1] == grid] for grid in GRIDS]

    def loss_at(step: int) -> Tensor:
        group = by_shape[step % len(by_shape)]
        batch = [group[index] for index in random.integers(len(group), size=BATCH)]
        logits = head(torch.from_numpy(np.stack([one.patches for one in batch])).float())
        shares = torch.from_numpy(np.stack([one.kinds for one in batch])) / 255
        pro, contra = (sum(shares[..., kind] * w for kind, w in side.items()) for side in (FOR, AGAINST))
        return (pro * functional.softplus(-logits) + contra * functional.softplus(logits)).mean()

    descend(head, loss_at, steps, rate=3e-3, decay=0.2)
    return head


def export(head: TattooHead, target: Path) -> None:
    example = {"patches": torch.zeros(1, 8, 8, FEATURES)}
    export_onnx(head, example, "logits", target, free_axes={1: "rows", 2: "columns"})


def examples_in(data: Path, count: int) -> list[Example]:
    store = ModelStore()
    collages, dino = Collages(data, people_in(data, "train", store)), Dino(store)
    return [collages.example(seed, dino) for seed in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds tattoos, actions, rooms and coco")
    parser.add_argument("--examples", type=int, default=2000)
    parser.add_argument("--steps", type=int, default=1500)
    parser.add_argument("--cache", type=Path, help="a file that keeps DINOv2's features between runs")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    examples = cached(arguments.cache, lambda: examples_in(arguments.data, arguments.examples))
    export(train(examples, arguments.steps), HEAD_FILE)


if __name__ == "__main__":
    main()
