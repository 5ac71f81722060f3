"""Train the presenter network for a fixed time.

python -m training.presenter.train DATASET CHECKPOINT --minutes 15 [--resume CHECKPOINT]
"""

import argparse
import math
import time
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from training.presenter.dataset import Dataset
from training.presenter.network import CLASS_COUNT, HEAD, HELD_OBJECT, OTHER_PERSON, PresenterNetwork
from training.presenter.sample_pool import SamplePool
from training.presenter.synthesis import Batch, SceneSynthesizer

FRAME_SIZES = ((256, 144), (256, 144), (256, 144), (224, 160))  # used in turn
LEARNING_RATE, WEIGHT_DECAY, WARMUP_RATIO = 3e-3, 0.03, 0.03
NON_PRESENTER_WEIGHT = 2.0  # a leak costs more than a trimmed presenter
LOG_STEPS = 200


def compute_loss(logits: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """Return the loss, and the soft IoU of each class.

    The cross-entropy accepts any allowed class, so uncertain labels teach only what is known.
    """
    logits = functional.interpolate(logits.float(), scale_factor=2, mode="bilinear")
    probabilities, allowed = logits[:, :CLASS_COUNT].softmax(1), batch.allowed_classes
    is_certain = allowed.sum(1, keepdim=True) == 1
    targets = allowed * is_certain
    weights = 1 + (NON_PRESENTER_WEIGHT - 1) * (targets[:, OTHER_PERSON] + targets[:, HELD_OBJECT])
    cross_entropy = -(weights * ((probabilities * allowed).sum(1) + 1e-6).log()).mean()
    intersections = (probabilities * targets).sum((2, 3))
    unions = (probabilities * is_certain + targets).sum((2, 3)) - intersections
    # For each sample, so that a small object counts as much as a large one.
    has_class = targets.sum((2, 3)) > 20
    ious = (intersections / unions.clamp(min=1) * has_class).sum(0) / has_class.sum(0).clamp(min=1)
    head_loss = functional.binary_cross_entropy_with_logits(logits[:, HEAD:], batch.head_discs)
    return cross_entropy + 0.25 * (1 - ious[1:]).sum() + head_loss, ious.detach()


def train_network(
    network: PresenterNetwork, pool: SamplePool, duration_s: float, batch_size: int, checkpoint: Path
) -> None:
    """Train `network`, and keep the exponential moving average of its weights in `checkpoint`."""
    synthesizers = [SceneSynthesizer(pool, batch_size, *size) for size in FRAME_SIZES]
    parameter_groups = [
        {"params": [p for p in network.parameters() if p.ndim > 1], "weight_decay": WEIGHT_DECAY},
        {"params": [p for p in network.parameters() if p.ndim <= 1], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(parameter_groups, betas=(0.9, 0.98), fused=True)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99), use_buffers=True)
    start_s, step = time.monotonic(), 0
    while (progress := (time.monotonic() - start_s) / duration_s) < 1:
        for group in optimizer.param_groups:
            group["lr"] = LEARNING_RATE * min(progress / WARMUP_RATIO, (1 + math.cos(math.pi * progress)) / 2)
        batch = synthesizers[step % len(synthesizers)].create_batch()
        with torch.autocast(pool.device, torch.bfloat16, enabled=pool.device == "cuda"):
            logits = network(batch.images.contiguous(memory_format=torch.channels_last), batch.anchors)
        loss, ious = compute_loss(logits, batch)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        average.update_parameters(network)
        if step % LOG_STEPS == 0:
            print(f"{progress:.0%} step {step} loss {loss:.3f} IoU {ious.cpu().numpy().round(3)}", flush=True)
            torch.save(average.module.state_dict(), checkpoint)
        step += 1
    print(f"{step * batch_size} samples")
    torch.save(average.module.state_dict(), checkpoint)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--batch-size", type=int, default=256)
    parser.add_argument("--resume", type=Path, help="start from this checkpoint")
    parser.add_argument("--encoder-weights", type=Path, help="a local copy of the pretrained encoder")
    arguments = parser.parse_args()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cudnn.benchmark = True
    network = PresenterNetwork(pretrained=not arguments.resume, encoder_weights=arguments.encoder_weights)
    if arguments.resume:
        network.load_state_dict(torch.load(arguments.resume, map_location="cpu"))
    pool = SamplePool(Dataset(arguments.dataset), device)
    print(
        f"{len(pool.images)} images, {len(pool.people.x)} people, {len(pool.objects.x)} objects", flush=True
    )
    network = network.to(device, memory_format=torch.channels_last)
    train_network(network, pool, 60 * arguments.minutes, arguments.batch_size, arguments.checkpoint)


if __name__ == "__main__":
    main()
