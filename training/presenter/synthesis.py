"""Compose training scenes on the device: a presenter, other people behind and in front, and objects."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from training.presenter import dataset
from training.presenter.augmentation import (
    BatchRandom,
    blur_images,
    jitter_color,
    per_sample,
    simulate_webcam,
)
from training.presenter.network import BACKGROUND, CLASS_COUNT, HELD_OBJECT, OTHER_PERSON, PRESENTER
from training.presenter.sample_pool import Instances, SamplePool

OWN_BACKGROUND_PROBABILITY = 0.6
PERSON_BEHIND_PROBABILITIES, PERSON_IN_FRONT_PROBABILITY = (0.4, 0.1), 0.1
SAME_PERSON_PROBABILITY = 0.12  # the same clothes, so that only geometry tells the two apart
CUTOUT_PROBABILITY, RECTANGLE_PROBABILITY = 0.22, 0.16
NO_PRESENTER_PROBABILITY = 0.07
ANCHOR_JITTER_RADII, ANCHOR_LOG_SCALE_JITTER = 0.35, 0.22


class Batch(NamedTuple):
    images: Tensor  # batch × 3 × height × width
    anchors: Tensor  # batch × (x, y, radius), in pixels
    allowed_classes: Tensor  # batch × 4 × height × width: 1 for each class that a pixel may have
    head_discs: Tensor  # batch × 1 × height × width


@dataclass
class Placement:
    """Where an instance's center goes in the frame, and its radius there, in pixels."""

    x: Tensor
    y: Tensor
    radius: Tensor


class SceneSynthesizer:
    def __init__(self, pool: SamplePool, batch_size: int, width: int, height: int) -> None:
        self._pool, self._width, self._height = pool, width, height
        # A CPU composes one sample at a time, which lets it skip the layers that the sample lacks.
        self._chunk_count, chunk_size = (batch_size, 1) if pool.device == "cpu" else (1, batch_size)
        self._random = BatchRandom(chunk_size, pool.device)
        self._columns = (torch.arange(width, device=pool.device) + 0.5)[None, None]
        self._rows = (torch.arange(height, device=pool.device) + 0.5)[None, :, None]
        self._one_hot = torch.eye(CLASS_COUNT, device=pool.device, dtype=torch.bool)[:, None, :, None, None]
        self._allowed_by_label = _build_label_table().to(pool.device)

    @torch.no_grad()
    def create_batch(self) -> Batch:
        chunks = [self._create_chunk() for _ in range(self._chunk_count)]
        return Batch(*map(torch.cat, zip(*chunks, strict=True)))

    def _create_chunk(self) -> Batch:
        random, pool = self._random, self._pool
        presenter_indices = random.draw_index(pool.presenter_weights)
        presenter = pool.people.select(presenter_indices)
        head = self._place_presenter(presenter)
        source, labels, is_inside = self._warp(presenter, head, rotation_std=0.07)
        self._image = self._create_background()
        self._allowed = self._one_hot[BACKGROUND].expand(len(source), -1, self._height, self._width)

        has_presenter = ~random.draw_flag(NO_PRESENTER_PROBABILITY)
        is_removed = ~has_presenter & random.draw_flag(0.5)  # the anchor stays on an empty seat
        has_own_background = per_sample(random.draw_flag(OWN_BACKGROUND_PROBABILITY) & ~is_removed)
        source_allowed = self._allowed_by_label[labels[:, 0].long()].permute(0, 3, 1, 2)
        self._paste(source, is_inside & has_own_background, source_allowed)
        for probability in PERSON_BEHIND_PROBABILITIES:
            self._paste_person(presenter_indices, head, probability, is_in_front=False)
        is_presenter = labels == per_sample(presenter.label)
        is_held = (labels >= dataset.HELD_OBJECT_IDS.start) & (labels < dataset.HELD_OBJECT_IDS.stop)
        is_held |= (labels == dataset.UNKNOWN) & (_erode(_dilate(is_presenter, 6), 6))
        own_class = torch.where(
            per_sample(has_presenter), self._one_hot[PRESENTER], self._one_hot[OTHER_PERSON]
        )
        foreground = (is_presenter | is_held) & is_inside & per_sample(~is_removed)
        self._paste(source, foreground, torch.where(is_presenter, own_class, source_allowed))
        self._paste_cutout(head, foreground)
        self._paste_rectangle(head, foreground)
        self._paste_person(presenter_indices, head, PERSON_IN_FRONT_PROBABILITY, is_in_front=True)

        jitter = ANCHOR_JITTER_RADII * head.radius
        radius = (
            head.radius * random.draw_normal(ANCHOR_LOG_SCALE_JITTER).exp() * (has_presenter | is_removed)
        )
        anchors = torch.stack(
            [head.x + random.draw_normal(jitter), head.y + random.draw_normal(jitter), radius], 1
        )
        dx, dy = self._compute_offsets(head)
        discs = ((1 - torch.hypot(dx, dy)) * 4).sigmoid()[:, None] * per_sample(has_presenter)
        image = simulate_webcam(blur_images(self._image, random, 0.08), random)
        return Batch(image, anchors, self._allowed.float(), discs)

    def _place_presenter(self, presenter: Instances) -> Placement:
        """Frame like a webcam, but upscale only so far, and keep the photo's bottom edge out of view."""
        random, height = self._random, self._height
        is_far = random.draw_flag(0.2)
        radius = height * torch.where(
            is_far, random.draw_log_uniform(0.04, 0.1), random.draw_log_uniform(0.1, 0.3)
        )
        radius = torch.minimum(radius, presenter.radius * height * 2.6)
        y = height * random.draw_uniform(0.2, 0.55)
        # Standing up takes the head out over the top edge, and slouching takes it low.
        y = torch.where(random.draw_flag(0.06), random.draw_uniform(-1.3 * radius, 0.2 * height), y)
        y = torch.where(random.draw_flag(0.06), height * random.draw_uniform(0.55, 0.85), y)
        radii_below = ((1 - presenter.y) / presenter.radius).clamp(min=0.5)
        min_radius = (1.05 * height - y) / radii_below
        radius = torch.where(presenter.reaches_bottom, torch.maximum(radius, min_radius), radius)
        x = self._width * (0.5 + random.draw_normal(0.17)).clamp(0.04, 0.96)
        return Placement(x, y, radius.clamp(max=0.45 * height))

    def _paste_person(
        self, presenter_indices: Tensor, head: Placement, probability: float, *, is_in_front: bool
    ) -> None:
        random, pool = self._random, self._pool
        if not (is_used := random.draw_flag(probability)).any():
            return
        indices = random.draw_index(pool.cutout_weights)
        person = pool.people.select(
            torch.where(random.draw_flag(SAME_PERSON_PROBABILITY), presenter_indices, indices)
        )
        scale = random.draw_log_uniform(0.8, 1.6) if is_in_front else random.draw_log_uniform(0.25, 1.1)
        radius = (head.radius * scale).clamp(min=4)
        offset = random.draw_normal(3 * head.radius)
        offset = torch.where(
            random.draw_flag(0.3), random.draw_uniform(-0.1, 1.1) * self._width - head.x, offset
        )
        # Two heads on the anchor would be ambiguous, unless one is smaller or occluded.
        min_offset = (head.radius + radius) * (0.9 if is_in_front else 0.35)
        x = head.x + offset.sign() * torch.maximum(offset.abs(), min_offset)
        y = head.y + random.draw_normal(0.22 * self._height) - 0.08 * self._height
        lowest_y = 1.03 * self._height - (1 - person.y) / person.radius * radius
        y = torch.where(person.reaches_bottom & random.draw_flag(0.85), torch.maximum(y, lowest_y), y)
        image, labels, is_inside = self._warp(person, Placement(x, y, radius), rotation_std=0.15)
        mask = (labels == per_sample(person.label)) & is_inside & per_sample(is_used)
        self._paste(
            jitter_color(image, random, 0.5), mask, self._one_hot[OTHER_PERSON], motion_probability=0.25
        )

    def _place_object(self, head: Placement) -> Placement:
        """Before the chest or the face, or coming up over the bottom edge."""
        random = self._random
        radius = head.radius * random.draw_log_uniform(0.4, 2.0)
        rising_y = self._height + radius * random.draw_uniform(-0.8, 0.6)
        y = torch.where(random.draw_flag(0.35), rising_y, random.draw_uniform(head.y, self._height))
        return Placement(head.x + random.draw_normal(1.5 * head.radius), y, radius)

    def _paste_cutout(self, head: Placement, foreground: Tensor) -> None:
        random, objects = self._random, self._pool.objects
        if not (is_used := random.draw_flag(CUTOUT_PROBABILITY)).any():
            return
        item = objects.select(random.draw_index(torch.ones_like(objects.x)))
        image, labels, is_inside = self._warp(item, self._place_object(head), rotation_std=0.4)
        mask = (labels == per_sample(item.label)) & is_inside & per_sample(is_used)
        self._paste_object(jitter_color(image, random, 0.7), mask, foreground)

    def _paste_rectangle(self, head: Placement, foreground: Tensor) -> None:
        """A phone, a book or a sheet of paper: a plain or printed face with a border."""
        random = self._random
        if not (is_used := random.draw_flag(RECTANGLE_PROBABILITY)).any():
            return
        dx, dy = self._compute_offsets(self._place_object(head), random.draw_normal(0.5))
        half_width = random.draw_uniform(0.4, 1.3)[:, None, None] * (
            1 + dy * random.draw_normal(0.08)[:, None, None]
        )
        margin = torch.minimum(half_width - dx.abs(), 1 - dy.abs())[:, None]
        face_color, border_color = (
            jitter_color(per_sample(random.draw_uniform(0.02, 1.0)).expand(-1, 3, 1, 1), random, 1.5)
            for _ in range(2)
        )
        print_ratio = per_sample(random.draw_uniform(-0.6, 1.6).clamp(0.03, 1))
        face = torch.lerp(face_color.expand_as(self._image), self._create_background(), print_ratio)
        image = torch.where(margin < per_sample(random.draw_uniform(-0.1, 0.12)), border_color, face)
        self._paste_object(image, (margin > 0) & per_sample(is_used), foreground)

    def _paste_object(self, image: Tensor, mask: Tensor, foreground: Tensor) -> None:
        is_held = (mask & foreground).sum((1, 2, 3)) > 0.1 * mask.sum((1, 2, 3))
        allowed = self._one_hot[HELD_OBJECT] | (self._one_hot[BACKGROUND] & per_sample(~is_held))
        self._paste(image, mask, allowed, motion_probability=0.3)

    def _create_background(self) -> Tensor:
        random, pool = self._random, self._pool
        indices = random.draw_index(pool.background_weights)
        zoom = random.draw_log_uniform(0.3, 0.85)
        x_scale = torch.where(random.draw_flag(0.5), zoom, -zoom)
        x_shift, y_shift, zero = (
            random.draw_uniform(zoom - 0.9, 0.9 - zoom),
            random.draw_uniform(-0.4, 0.2),
            zoom * 0,
        )
        transform = torch.stack([x_scale, zero, x_shift, zero, zoom * 0.7, y_shift], 1).reshape(-1, 2, 3)
        grid = functional.affine_grid(
            transform, [len(zoom), 3, self._height, self._width], align_corners=False
        )
        images = pool.images[indices].permute(0, 3, 1, 2) / 255
        return jitter_color(
            functional.grid_sample(images, grid, padding_mode="border", align_corners=False), random, 0.6
        )

    def _compute_offsets(self, placement: Placement, angle: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Return each pixel's offset from the placement's center, in radii, rotated by `angle`."""
        x, y, radius = (value[:, None, None] for value in (placement.x, placement.y, placement.radius))
        angle = torch.zeros_like(x) if angle is None else angle[:, None, None]
        dx, dy = (self._columns - x) / radius, (self._rows - y) / radius
        return dx * angle.cos() + dy * angle.sin(), dy * angle.cos() - dx * angle.sin()

    def _warp(
        self, instance: Instances, placement: Placement, *, rotation_std: float
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the instance's image and label map in frame coordinates, and where that image extends."""
        random, pool = self._random, self._pool
        dx, dy = self._compute_offsets(placement, random.draw_normal(rotation_std))
        stretch = torch.where(random.draw_flag(0.5), 1.0, -1.0) * random.draw_normal(0.08).exp()
        x = instance.x[:, None, None] + dx * (instance.radius * stretch)[:, None, None]
        y = instance.y[:, None, None] + dy * instance.radius[:, None, None]
        grid = torch.stack([x / pool.aspect_ratios[instance.image_index, None, None], y], 3) * 2 - 1
        options = {"padding_mode": "border", "align_corners": False}
        image = functional.grid_sample(
            pool.images[instance.image_index].permute(0, 3, 1, 2) / 255, grid, **options
        )
        labels = functional.grid_sample(
            pool.labels[instance.image_index, None].float(), grid, "nearest", **options
        )
        return image, labels.byte(), (grid.abs().amax(3) <= 1.04)[:, None]

    def _paste(self, image: Tensor, mask: Tensor, allowed: Tensor, motion_probability: float = 0.0) -> None:
        if motion_probability:
            layer = blur_images(torch.cat([image * mask, mask.float()], 1), self._random, motion_probability)
            self._image = self._image * (1 - layer[:, 3:]) + layer[:, :3]
        else:
            alpha = (functional.avg_pool2d(mask.float(), 3, 1, 1, count_include_pad=False) + mask) / 2
            self._image = torch.lerp(self._image, image, alpha)
        self._allowed = torch.where(mask, allowed, self._allowed)


def _build_label_table() -> Tensor:
    """Map each label value to the classes that it allows, for everyone but the presenter."""
    table = torch.zeros(256, CLASS_COUNT, dtype=torch.bool)
    table[
        [0, *dataset.BACKGROUND_OBJECT_IDS, *dataset.ADJACENT_OBJECT_IDS, dataset.NOT_PERSON], BACKGROUND
    ] = True
    table[[*dataset.HELD_OBJECT_IDS, *dataset.ADJACENT_OBJECT_IDS, dataset.NOT_PERSON], HELD_OBJECT] = True
    table[list(dataset.PERSON_IDS), OTHER_PERSON] = True
    table[dataset.UNKNOWN] = True
    return table


def _dilate(mask: Tensor, radius: int) -> Tensor:
    rows = functional.max_pool2d(mask.float(), (1, 2 * radius + 1), 1, (0, radius))
    return functional.max_pool2d(rows, (2 * radius + 1, 1), 1, (radius, 0)) > 0


def _erode(mask: Tensor, radius: int) -> Tensor:
    return ~_dilate(~mask, radius)
