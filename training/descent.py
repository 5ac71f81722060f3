"""The training loop that both heads share."""

from collections.abc import Callable
from statistics import fmean

import torch
from torch import Tensor, nn

_REPORT_EVERY = 200


def descend(head: nn.Module, loss_at: Callable[[int], Tensor], steps: int, rate: float, decay: float) -> None:
    """Steps count from 1. The head is left ready for export."""
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    losses = []
    for step in range(1, steps + 1):
        loss = loss_at(step)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % _REPORT_EVERY == 0:
            print(f"step {step}: loss {fmean(losses[-_REPORT_EVERY:]):.4f}", flush=True)
    head.eval()
