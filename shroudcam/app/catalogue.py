"""What there is to choose from, for those who may not import the lower packages."""

from shroudcam.app.ticks import TICKS
from shroudcam.filters.rules import (
    BYSTANDERS,
    GROUPS,
    MARKS,
    PERSON,
    SCREEN_RULES,
    SCREENS,
    SITUATIONS,
    WHOLE_ROOM,
    OnPhoto,
)
from shroudcam.media.camera_list import CameraInfo
from shroudcam.models.room_names import ROOM_NAMES

__all__ = [
    "BYSTANDERS",
    "GROUPS",
    "MARKS",
    "PERSON",
    "ROOM_NAMES",
    "SCREENS",
    "SCREEN_RULES",
    "SITUATIONS",
    "TICKS",
    "WHOLE_ROOM",
    "CameraInfo",
    "OnPhoto",
]
