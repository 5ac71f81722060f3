"""Label the data set's people and objects with DETR's boxes and SAM 2.1's masks.

python -m training.presenter.label DATASET [--shard INDEX COUNT]

Photos are segmented from boxes. Calls are tracked from their one published mask, which keeps moving hands.
A rerun continues where the last one stopped, and training uses whatever has been labelled.
"""

import argparse
import random
from dataclasses import dataclass
from itertools import batched, groupby
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional
from torchvision.ops import batched_nms, box_convert, box_iou
from transformers import AutoConfig, DetrForObjectDetection, Sam2Model, Sam2VideoModel
from transformers.models.sam2_video.modeling_sam2_video import Sam2VideoInferenceSession

from training.presenter.dataset import Dataset, Record
from training.presenter.label_map import Segment, build_label_map

BATCH_SIZE, MAX_DETECTIONS, MIN_SCORE = 8, 14, 0.3
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
DETECTOR, DETECTOR_SIDE_PX = "facebook/detr-resnet-50", 608
# The larger model leaves seams in its masks below 1024 px, and takes about 10 s an image on a CPU.
SEGMENTER, SEGMENTER_SIDE_PX = {
    "cuda": ("facebook/sam2.1-hiera-base-plus", 1024),
    "cpu": ("facebook/sam2.1-hiera-tiny", 512),
}[DEVICE]


@dataclass
class Detections:
    names: list[str]
    scores: torch.Tensor
    boxes: torch.Tensor  # corners in normalized coordinates


def load_segmenter[Model: (Sam2Model, Sam2VideoModel)](model_class: type[Model]) -> Model:
    config = model_class.config_class.from_dict(AutoConfig.from_pretrained(SEGMENTER).to_dict())
    config.image_size = config.prompt_encoder_config.image_size = SEGMENTER_SIDE_PX
    config.vision_config.backbone_feature_sizes = [[SEGMENTER_SIDE_PX // stride] * 2 for stride in (4, 8, 16)]
    config.memory_attention_rope_feat_sizes = [SEGMENTER_SIDE_PX // 16] * 2
    return model_class.from_pretrained(SEGMENTER, config=config).to(DEVICE).eval()


def normalize_images(images_bgr: list[np.ndarray], side_px: int) -> torch.Tensor:
    tensors = (
        torch.from_numpy(image).to(DEVICE).permute(2, 0, 1)[None].flip(1) / 255 for image in images_bgr
    )
    batch = torch.cat([functional.interpolate(x, (side_px, side_px), mode="bicubic") for x in tensors])
    mean, std = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], device=DEVICE)[..., None, None]
    return (batch - mean) / std


def resize_logits(logits: torch.Tensor, image: np.ndarray) -> np.ndarray:
    smooth = functional.avg_pool2d(logits[None].float(), 3, 1, 1, count_include_pad=False)
    return functional.interpolate(smooth, image.shape[:2], mode="bilinear")[0].cpu().numpy()


def detect_objects(detector: DetrForObjectDetection, images: list[np.ndarray]) -> list[Detections]:
    outputs = detector(pixel_values=normalize_images(images, DETECTOR_SIDE_PX))
    all_scores, all_classes = outputs.logits.float().softmax(-1)[..., :-1].cpu().max(-1)
    all_boxes = box_convert(outputs.pred_boxes.float().cpu(), "cxcywh", "xyxy").clamp(0, 1)
    results = []
    for scores, classes, boxes in zip(all_scores, all_classes, all_boxes, strict=True):
        kept = batched_nms(boxes, scores, classes, 0.75)
        kept = kept[scores[kept] >= MIN_SCORE][:MAX_DETECTIONS]
        names = [detector.config.id2label[index] for index in classes[kept].tolist()]
        results.append(Detections(names, scores[kept], boxes[kept]))
    return results


def label_photos(dataset: Dataset, records: list[Record]) -> None:
    detector = DetrForObjectDetection.from_pretrained(DETECTOR).to(DEVICE).eval()
    segmenter = load_segmenter(Sam2Model)
    for batch in batched(records, BATCH_SIZE):  # noqa: B911 (the last batch is shorter)
        images = [dataset.read_image(record) for record in batch]
        detections = detect_objects(detector, images)
        prompts = torch.zeros(len(batch), max(1, *(len(found.names) for found in detections)), 4)
        for row, found in zip(prompts, detections, strict=True):
            row[: len(found.boxes)] = found.boxes * SEGMENTER_SIDE_PX
        outputs = segmenter(normalize_images(images, SEGMENTER_SIDE_PX), input_boxes=prompts.to(DEVICE))
        for index, (record, image, found) in enumerate(zip(batch, images, detections, strict=True)):
            predicted_ious, choices = outputs.iou_scores[index].max(1)
            # The first of the three masks is the whole person, with hair and clothes.
            choices[: len(found.names)][[name == "person" for name in found.names]] = 0
            logits = resize_logits(outputs.pred_masks[index, torch.arange(len(choices)), choices], image)
            segments = build_segments(found, logits, predicted_ious.tolist())
            label_map = build_label_map(segments, image.shape[:2], dataset.read_map("masks", record))
            dataset.write_map("labels", record.name, label_map)


def build_segments(detections: Detections, logits: np.ndarray, predicted_ious: list[float]) -> list[Segment]:
    segments = []
    for index, name in enumerate(detections.names):
        box = detections.boxes[index] * torch.tensor(logits.shape[:0:-1] * 2)
        x, y, width, height = cv2.boundingRect(np.uint8(logits[index] > 0))
        box_agreement = float(box_iou(box[None], torch.tensor([[x, y, x + width, y + height]])))
        stability = np.count_nonzero(logits[index] > 1) / max(np.count_nonzero(logits[index] > -1), 1)
        quality = min(predicted_ious[index], box_agreement + 0.1, stability + 0.05)
        score = float(detections.scores[index])
        segments.append(Segment(name, score, quality, logits[index], box.int().tolist()))
    return segments


def label_clips(dataset: Dataset, clips: list[list[Record]]) -> None:
    segmenter = load_segmenter(Sam2VideoModel)
    for records in clips:
        images = [dataset.read_image(record) for record in records]
        masks = [dataset.read_map("masks", record) for record in records]
        start = next(index for index, mask in enumerate(masks) if mask is not None)
        prompt = torch.from_numpy(cv2.resize(masks[start], (SEGMENTER_SIDE_PX, SEGMENTER_SIDE_PX)))
        session = Sam2VideoInferenceSession(
            normalize_images(images, SEGMENTER_SIDE_PX),
            *images[0].shape[:2],
            DEVICE,
            DEVICE,
            DEVICE,
            torch.float32,
        )
        session.add_mask_inputs(session.obj_id_to_idx(1), start, prompt[None, None])
        session.obj_with_new_inputs = [1]
        for reverse in (False, True):
            for output in segmenter.propagate_in_video_iterator(session, start, reverse=reverse):
                logits = resize_logits(output.pred_masks[0], images[0])[0]
                label_map = build_label_map([Segment("person", 1.0, 1.0, logits, [0, 0, 0, 0])], logits.shape)
                dataset.write_map("labels", records[output.frame_idx].name, label_map)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--shard", type=int, nargs=2, default=(0, 1), metavar=("INDEX", "COUNT"))
    arguments = parser.parse_args()
    dataset, shard = Dataset(arguments.dataset), slice(arguments.shard[0], None, arguments.shard[1])
    records = dataset.read_records()
    clips = [list(group) for clip, group in groupby(records, lambda record: record.clip) if clip]
    photos = [record for record in records if not record.clip]
    random.Random(0).shuffle(photos)  # so that an interrupted run has labelled some of every source

    def is_pending(record: Record) -> bool:
        return not dataset.get_path("labels", record.name).exists()

    with torch.inference_mode(), torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda"):
        label_clips(dataset, [clip for clip in clips[shard] if any(map(is_pending, clip))])
        label_photos(dataset, list(filter(is_pending, photos[shard])))


if __name__ == "__main__":
    main()
