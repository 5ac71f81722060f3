"""The real screens in the video blogs of `DATA/calls`, model-labelled from DETR's detections.

A screen that DETR never detects is not listed.
"""

from shroudcam.values import Box

SCREEN_BOXES = {
    "train_097": [Box(0.07, 0.87, 0.73, 1.0)],
    "train_108": [Box(0.0, 0.74, 0.42, 1.0)],
    "train_132": [Box(0.68, 0.14, 0.87, 0.47)],
    "train_133": [Box(0.68, 0.14, 0.87, 0.46), Box(0.51, 0.17, 0.68, 0.37)],
    "train_138": [Box(0.2, 0.48, 0.42, 0.74)],
    "train_148": [Box(0.63, 0.29, 0.98, 0.81), Box(0.64, 0.0, 0.99, 0.25)],
    "train_151": [Box(0.29, 0.33, 0.53, 0.7)],
}
# Screenshots edited into the video, and objects too blurred to label.
AMBIGUOUS_BOXES = {
    "train_093": [Box(0.1, 0.7, 0.9, 1.0)],
    "train_103": [Box(0.25, 0.38, 0.4, 0.59)],
    "train_108": [Box(0.78, 0.82, 0.84, 0.87), Box(0.01, 0.57, 0.11, 0.65)],
    "train_112": [Box(0.42, 0.89, 0.53, 0.97)],
    "train_132": [Box(0.51, 0.17, 0.68, 0.37)],
    "train_143": [Box(0.68, 0.8, 1.0, 1.0)],
    "train_148": [Box(0.0, 0.78, 0.23, 1.0)],
    "train_151": [Box(0.02, 0.2, 0.48, 0.7)],
}
_MAX_OVERLAP_RATIO = 0.2  # of the smaller box


def get_screen_boxes(frame_name: str) -> list[Box]:
    """Return the real screens in a frame named `CLIP-INDEX`."""
    return SCREEN_BOXES.get(frame_name.split("-")[0], [])


def is_screen_free(frame_name: str, box: Box) -> bool:
    """Return whether `box` overlaps neither a real screen nor an ambiguous region."""
    excluded = get_screen_boxes(frame_name) + AMBIGUOUS_BOXES.get(frame_name.split("-")[0], [])
    return all(box.shared_area(other) < _MAX_OVERLAP_RATIO * min(box.area, other.area) for other in excluded)
