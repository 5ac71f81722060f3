"""The presenter network: a MobileNetV4 encoder, attention over the whole frame, and a U-Net decoder."""

from pathlib import Path

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

ENCODER = "mobilenetv4_conv_small.e2400_r224_in1k"
BACKGROUND, PRESENTER, OTHER_PERSON, HELD_OBJECT = range(4)  # softmax channels
CLASS_COUNT = 4
HEAD = 4  # a sigmoid channel: the disc of the presenter's head, also where it is occluded
ANCHOR_CHANNELS = 5
CONTEXT_CHANNELS, ATTENTION_HEADS, ATTENTION_BLOCKS = 96, 3, 3


def encode_anchor(anchor: Tensor, height: int, width: int, stride: int) -> Tensor:
    """Give every pixel its position relative to the head.

    `anchor` is batch × (x, y, radius) in input pixels. A radius of 0 means that there is no presenter.
    """
    x, y, radius = (value[:, None, None] for value in anchor.unbind(1))
    columns, rows = ((torch.arange(n, device=anchor.device) + 0.5) * stride for n in (width, height))
    dx, dy = (columns[None, None] - x) / radius.clamp(min=1), (rows[None, :, None] - y) / radius.clamp(min=1)
    squared_distance = dx * dx + dy * dy
    zero = torch.zeros_like(squared_distance)
    maps = (
        torch.exp(-squared_distance / 2),
        1 / (1 + squared_distance / 16),
        torch.tanh(dx / 4) + zero,
        torch.tanh(dy / 4) + zero,
        (radius / 32).clamp(max=2) + zero,
    )
    return torch.stack(maps, 1) * (radius[:, None] > 0)


def build_convolution(
    input_channels: int, output_channels: int, size: int = 1, groups: int = 1
) -> nn.Sequential:
    convolution = nn.Conv2d(
        input_channels, output_channels, size, padding=size // 2, groups=groups, bias=False
    )
    return nn.Sequential(convolution, nn.BatchNorm2d(output_channels), nn.ReLU(inplace=True))


class AttentionBlock(nn.Module):
    """Lets a hand at the frame's edge find the body that it belongs to."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.position = nn.Conv2d(channels, channels, 5, padding=2, groups=channels)
        self.attention_norm = nn.LayerNorm(channels)
        self.query_key_value = nn.Linear(channels, 3 * channels)
        self.projection = nn.Linear(channels, channels)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(channels),
            nn.Linear(channels, 2 * channels),
            nn.ReLU(),
            nn.Linear(2 * channels, channels),
        )

    def forward(self, features: Tensor) -> Tensor:
        tokens = (features + self.position(features)).flatten(2).transpose(1, 2)
        query, key, value = (
            part.unflatten(2, (ATTENTION_HEADS, -1)).transpose(1, 2)
            for part in self.query_key_value(self.attention_norm(tokens)).chunk(3, dim=2)
        )
        attended = functional.scaled_dot_product_attention(query, key, value)
        tokens = tokens + self.projection(attended.transpose(1, 2).flatten(2))
        return (tokens + self.feed_forward(tokens)).transpose(1, 2).reshape(features.shape)


class DecoderBlock(nn.Module):
    def __init__(self, input_channels: int, skip_channels: int, channels: int, size: int) -> None:
        super().__init__()
        self.coarse = nn.Conv2d(input_channels, channels, 1, bias=False)
        self.skip = build_convolution(skip_channels, channels)
        self.mix = nn.Sequential(
            build_convolution(channels, channels, size, groups=channels),
            build_convolution(channels, channels),
        )

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        upsampled = functional.interpolate(self.coarse(coarse), skip.shape[2:], mode="bilinear")
        merged = upsampled.to(skip.dtype) + self.skip(skip)
        return merged + self.mix(merged)


class PresenterNetwork(nn.Module):
    """Maps RGB from 0 to 1, with sides that are multiples of 16, to five logits for each pixel."""

    def __init__(self, *, pretrained: bool = False, encoder_weights: Path | None = None) -> None:
        super().__init__()
        overlay = {"file": str(encoder_weights)} if encoder_weights else None
        encoder = timm.create_model(ENCODER, pretrained=pretrained, pretrained_cfg_overlay=overlay)
        self.stem = nn.Sequential(encoder.conv_stem, encoder.bn1)
        self.stages = nn.ModuleList(encoder.blocks[:4])  # 32, 64, 96 and 128 channels, at strides 4 to 32
        self.anchor_fine = nn.Conv2d(ANCHOR_CHANNELS, 32, 1)
        self.anchor_coarse = nn.Conv2d(ANCHOR_CHANNELS, CONTEXT_CHANNELS, 1)
        self.merge = DecoderBlock(128, 96, CONTEXT_CHANNELS, 5)
        self.context = nn.Sequential(*(AttentionBlock(CONTEXT_CHANNELS) for _ in range(ATTENTION_BLOCKS)))
        self.decoder = nn.ModuleList(
            [
                DecoderBlock(CONTEXT_CHANNELS, 64, 64, 5),
                DecoderBlock(64, 32, 32, 5),
                DecoderBlock(32, 32, 16, 3),
            ]
        )
        self.output = nn.Conv2d(16, CLASS_COUNT + 1, 1)

    def forward(self, image_rgb: Tensor, anchor: Tensor) -> Tensor:
        """Return logits at half the input's size."""
        stride_2 = self.stem((image_rgb - 0.45) / 0.225)
        stride_4 = self.stages[0](stride_2)
        stride_4 = stride_4 + self.anchor_fine(encode_anchor(anchor, *stride_4.shape[2:], 4))
        stride_8 = self.stages[1](stride_4)
        stride_16 = self.stages[2](stride_8)
        features = self.merge(self.stages[3](stride_16), stride_16)
        features = self.context(features + self.anchor_coarse(encode_anchor(anchor, *features.shape[2:], 16)))
        for block, skip in zip(self.decoder, (stride_8, stride_4, stride_2), strict=True):
            features = block(features, skip)
        return self.output(features)
