"""A Mask R-CNN R50-FPN checkpoint that finds things by colour, since random weights find nothing.

A few channels are wired to carry what is pure red, green and blue from the picture to the heads. All others
keep their random weights and sway every score, box and mask a little. A thing is found in 64-pixel parts.
"""

import torch
from detectron2.modeling import build_model

from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.detectron2_model import zoo_config

COLOURS = [0, 1, 2]  # the channels that carry red, green and blue
WANTED, UNWANTED = 3, 4  # the channels that raise and lower a proposal's rank
COCO_FINDS = ({"cup": 0}, {"person": 0}, {"tv": 0, "laptop": -0.5})  # each class's lead, in logits


def write_checkpoint(path, classes=COCO_LABELS):
    """Red, green and blue are a cup, a person and a tv, or the first three of the `classes`."""
    torch.manual_seed(0)
    config = zoo_config(len(classes))
    model = build_model(config)
    finds = COCO_FINDS if classes == COCO_LABELS else [{name: 0} for name in classes[:3]]
    with torch.no_grad():
        _wire_backbone(model.backbone, torch.tensor(config.MODEL.PIXEL_MEAN))
        _wire_proposals(model.proposal_generator.rpn_head)
        _wire_heads(model.roi_heads, [{classes.index(name): one[name] for name in one} for one in finds])
    torch.save({"model": model.state_dict(), "iteration": 0}, path)
    return path


def _wire(layer, output, inputs, bias=0.0):
    """One output becomes a weighted sum of those inputs at the same place."""
    layer.weight[output] = 0
    middle = [side // 2 for side in layer.weight.shape[2:]]
    for source, weight in inputs.items():
        layer.weight[(output, source, *middle)] = weight
    (layer.norm if layer.bias is None else layer).bias[output] = bias


def _carry(layer, gain=1.0, channels=COLOURS):
    for channel in channels:
        _wire(layer, channel, {channel: gain})


def _wire_backbone(fpn, mean_bgr):
    resnet = fpn.bottom_up
    resnet.stem.conv1.weight /= 64
    for colour in COLOURS:
        gains = (2 * torch.eye(3)[2 - colour] - 1) / 255 / 0.3
        _wire(resnet.stem.conv1, colour, dict(enumerate(gains)), gains @ mean_bgr - 0.7 / 0.3)
    for stage in resnet.stages:
        _carry(stage[0].shortcut)
        for block in stage:
            block.conv3.weight *= 0.1
            _carry(block.conv3, 0)
    for level in (2, 3, 4, 5):
        lateral, output = getattr(fpn, f"fpn_lateral{level}"), getattr(fpn, f"fpn_output{level}")
        _carry(lateral, level == 2)
        _carry(output, level == 2)
        _wire(lateral, WANTED, dict.fromkeys(COLOURS, level == 3))
        _wire(output, WANTED, {WANTED: level == 3})
        _wire(output, UNWANTED, dict.fromkeys(COLOURS, 1), level == 2)


def _wire_proposals(head):
    _carry(head.conv, channels=(WANTED, UNWANTED))
    head.objectness_logits.weight[:, WANTED], head.objectness_logits.weight[:, UNWANTED] = 5, -5


def _wire_heads(heads, finds):
    box_head, scores, mask_head = heads.box_head, heads.box_predictor.cls_score, heads.mask_head
    for colour in COLOURS:
        _wire(box_head.fc1, colour, dict.fromkeys(range(colour * 49, colour * 49 + 49), 1 / 49))
    _carry(box_head.fc2)
    heads.box_predictor.bbox_pred.weight *= 20
    scores.bias[:-1] = -9
    for layer in mask_head.conv_norm_relus:
        _carry(layer)
    mask_head.deconv.weight[:, COLOURS] = 0
    mask_head.deconv.weight[COLOURS, COLOURS] = 1
    mask_head.predictor.bias[:] = -6
    for colour, leads in enumerate(finds):
        for kind, lead in leads.items():
            scores.weight[kind, colour], scores.bias[kind] = 10, lead - 5
            mask_head.predictor.weight[kind, colour] = 12
