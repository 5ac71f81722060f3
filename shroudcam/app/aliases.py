"""Everyday names for the built-in classes, groups and rooms.

An alias is accepted only if its targets cover everything that the word can mean. Any other word gets a hint.
"""

from collections.abc import Mapping

from shroudcam.filters.rules import BYSTANDERS, SCREEN_RULES, SCREENS, TATTOOS, TEXT, WHOLE_ROOM
from shroudcam.models.class_names import COCO_SYNONYMS
from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.room_names import ROOM_NAMES

_IRREGULAR_PLURALS = {"knife": "knives", "mouse": "mice"}

_SYNONYMS: Mapping[str, tuple[str, ...]] = {
    **{synonym: (label,) for synonym, label in COCO_SYNONYMS.items()},
    **dict.fromkeys(("phone", "mobile phone", "smartphone"), ("cell phone",)),
    **dict.fromkeys(("other people", "others"), (BYSTANDERS,)),
    # The detector can label a monitor as either class.
    **dict.fromkeys(("monitor", "computer monitor"), ("tv", "laptop")),
    "television": ("tv",),
    "fridge": ("refrigerator",),
    "doughnut": ("donut",),
    "hair dryer": ("hair drier",),
    "remote control": ("remote",),
    "tennis racquet": ("tennis racket",),
    "rucksack": ("backpack",),
    "ski": ("skis",),
    **{name.replace("screens", "screen"): (name,) for name in (SCREENS, *SCREEN_RULES)},
    "bystander": (BYSTANDERS,),
    "tattoo": (TATTOOS,),
    "whole room": (WHOLE_ROOM,),
}

_PEOPLE_HINT = "Use 'bystanders' for everyone but you, or 'person' for everyone including you."
# Comma-separated words, and the hint for each of them.
_OBJECT_HINTS = {
    "people, everyone, everybody, human, stranger, guest, visitor, kid, child, children": _PEOPLE_HINT,
    "face, other face, head": f"Faces are hidden together with the body. {_PEOPLE_HINT}",
    "me, myself, presenter": "Use 'person', which hides everyone including you.",
    "computer, pc, desktop, display, tablet, ipad": (
        "Use 'screens' for monitors, laptops and phones; 'keyboard' and 'mouse' are separate. "
        "Teach any other device."
    ),
    "telephone, mobile, iphone": "Use 'cell phone', or teach a landline phone.",
    "notebook": "Use 'laptop' or 'book'.",
    "background, everything, all": "Use 'room' for everything but you, and 'person' to hide yourself too.",
    "nothing, off": "Use 'none' to hide nothing.",
    "document, paper, letter, writing, whiteboard, card, qr code, barcode": (
        f"Use {TEXT!r} for readable writing and codes. Teach the object, or draw a zone, to hide all of it."
    ),
    "email, mail": "Use 'email screens'.",
    "chat, message": "Use 'chat screens'.",
    "social media": "Use 'social media screens'.",
    "code": f"Use 'code screens' for source code, or {TEXT!r} for QR codes and barcodes.",
    "bag, luggage, purse": "Use 'backpack', 'handbag' and 'suitcase'.",
    "drink, alcohol, wine, beer, glass, water bottle": "Use 'bottle', 'wine glass' and 'cup'.",
    "mug": "Use 'cup'.",
    "pet, animal": "Name each kind, such as 'cat', 'dog' and 'bird'.",
    "bike": "Use 'bicycle' or 'motorcycle'.",
    "plane": "Use 'airplane'.",
    "plant, flower": "Use 'potted plant' and 'vase'.",
    "table, desk": "Use 'dining table', or draw a zone.",
    "teddy, toy": "Use 'teddy bear', or teach another toy.",
    "ball": "Use 'sports ball'.",
    "stove, cooker": "Use 'oven'.",
}
_ROOM_HINTS = {
    "toilet, restroom, washroom, wc, loo, bath, shower": "Use 'bathroom'.",
    "lounge, sitting room, family room, living": "Use 'living room'.",
    "study, home office, workroom": "Use 'office'.",
    "hall, corridor, entrance": "Use 'hallway'.",
    "outside, garden, yard, balcony, street": "Use 'outdoors'.",
    "coffee shop, restaurant": "Use 'café'.",
    "school": "Use 'classroom'.",
    "guest room, dorm": "Use 'bedroom'.",
}


def pluralize(name: str) -> str:
    return _IRREGULAR_PLURALS.get(name) or name + ("es" if name.endswith(("s", "x", "ch", "sh")) else "s")


def _add_plurals[T](values: Mapping[str, T]) -> dict[str, T]:
    return {pluralize(name): value for name, value in values.items()} | dict(values)


def _expand_hints(hints: Mapping[str, str]) -> dict[str, str]:
    return _add_plurals({word: hint for words, hint in hints.items() for word in words.split(", ")})


ALIASES: Mapping[str, tuple[str, ...]] = _add_plurals(_SYNONYMS) | {
    pluralize(name): (name,) for name in (*COCO_LABELS, *ROOM_NAMES)
}
OBJECT_HINTS: Mapping[str, str] = _expand_hints(_OBJECT_HINTS)
ROOM_HINTS: Mapping[str, str] = _expand_hints(_ROOM_HINTS)
