"""The rooms that can be recognised. Light enough for any module to import."""

from shroudcam.values import NO_ROOM

ROOM_NAMES: tuple[str, ...] = (
    "bathroom",
    "bedroom",
    "dining room",
    "kitchen",
    "living room",
    "office",
    "classroom",
    "café",
    "hallway",
    "outdoors",
)
ROOM_CLASSES = (*ROOM_NAMES, NO_ROOM)  # what SigLIP scores; a profile can name only `ROOM_NAMES`
