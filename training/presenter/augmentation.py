"""Random changes of color and image quality, for batches of RGB images from 0 to 1."""

import math

import torch
from torch import Tensor
from torch.nn import functional

BLUR_KERNEL_PX = 9


class BatchRandom:
    """Draws one value for each sample of a batch."""

    def __init__(self, batch_size: int, device: str) -> None:
        self.batch_size, self.device = batch_size, device

    def draw_uniform(self, low: float | Tensor, high: float | Tensor) -> Tensor:
        return low + (high - low) * torch.rand(self.batch_size, device=self.device)

    def draw_log_uniform(self, low: float, high: float) -> Tensor:
        return self.draw_uniform(math.log(low), math.log(high)).exp()

    def draw_normal(self, std: float | Tensor) -> Tensor:
        return std * torch.randn(self.batch_size, device=self.device)

    def draw_flag(self, probability: float) -> Tensor:
        return self.draw_uniform(0, 1) < probability

    def draw_index(self, weights: Tensor) -> Tensor:
        return torch.multinomial(weights, self.batch_size, replacement=True)


def per_sample(values: Tensor) -> Tensor:
    return values[:, None, None, None]


def jitter_color(images: Tensor, random: BatchRandom, strength: float) -> Tensor:
    """Change saturation, white balance, gamma and exposure."""
    gray = images.mean(1, keepdim=True)
    saturation = random.draw_normal(0.3 * strength).exp() * ~random.draw_flag(0.03 * strength)
    images = (gray + (images - gray) * per_sample(saturation)).clamp(1e-3, 1)
    white_balance = torch.stack([random.draw_normal(0.1 * strength) for _ in range(3)], 1).exp()[
        ..., None, None
    ]
    gamma, gain = random.draw_normal(0.25 * strength).exp(), random.draw_normal(0.3 * strength).exp()
    return (images ** per_sample(gamma) * white_balance * per_sample(gain)).clamp(0, 1)


def blur_images(images: Tensor, random: BatchRandom, motion_probability: float) -> Tensor:
    """Apply a slight defocus, and to some samples a motion blur."""
    offsets = torch.arange(BLUR_KERNEL_PX, device=images.device) - BLUR_KERNEL_PX // 2
    angle = random.draw_uniform(0, math.pi)[:, None, None]
    along = offsets[None, None] * angle.cos() + offsets[None, :, None] * angle.sin()
    across = offsets[None, :, None] * angle.cos() - offsets[None, None] * angle.sin()
    defocus = random.draw_log_uniform(0.25, 0.8)
    motion = defocus + random.draw_flag(motion_probability) * random.draw_uniform(0, 2.5)
    kernels = torch.exp(-((along / motion[:, None, None]) ** 2 + (across / defocus[:, None, None]) ** 2) / 2)
    kernels = (kernels / kernels.sum((1, 2), keepdim=True)).repeat_interleave(images.shape[1], 0)
    padded = functional.pad(images, [BLUR_KERNEL_PX // 2] * 4, mode="replicate").flatten(0, 1)[None]
    return functional.conv2d(padded, kernels[:, None], groups=len(kernels)).reshape(images.shape)


def simulate_webcam(images: Tensor, random: BatchRandom) -> Tensor:
    """Add uneven light, low light and sensor noise."""
    light = torch.randn(len(images), 1, 3, 4, device=images.device) * per_sample(random.draw_uniform(0, 0.3))
    images = images * functional.interpolate(light, images.shape[2:], mode="bicubic").exp()
    images = jitter_color(images.clamp(0, 1), random, 0.8)
    exposure = torch.where(random.draw_flag(0.12), random.draw_log_uniform(0.15, 0.6), 1.0)
    noise = torch.randn_like(images) * per_sample(random.draw_log_uniform(0.001, 0.02))
    return ((images * per_sample(exposure) + noise).clamp(0, 1) * 255).round() / 255
