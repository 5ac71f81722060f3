"""The phrases that stand for each room."""

from shroudcam.values import NO_ROOM


def _behind_someone(*places: str) -> tuple[str, ...]:
    # Painting out leaves a blurry figure. When every phrase says so, only the place decides.
    return tuple(f"a blurry figure in {place}" for place in places)


# A room scores as its best phrase, so places that look nothing alike can share a name.
PROMPTS: dict[str, tuple[str, ...]] = {
    "bathroom": _behind_someone("a bathroom"),
    "bedroom": _behind_someone("a bedroom"),
    "dining room": _behind_someone("a dining room"),
    "kitchen": _behind_someone("a kitchen"),
    "living room": _behind_someone("a living room"),
    "office": _behind_someone("an office", "a home office", "a meeting room"),
    "classroom": _behind_someone("a classroom"),
    "café": _behind_someone("a cafe"),
    "hallway": _behind_someone("a hallway"),
    "outdoors": _behind_someone("a garden", "a street", "a landscape"),
    NO_ROOM: (
        *_behind_someone(
            "front of a plain wall",
            "front of a door",
            "front of a wardrobe",
            "front of a curtain",
            "front of a window with blinds",
            "front of a bookshelf",
            "front of a wall with pictures",
            "front of a studio backdrop",
            "a car",
        ),
        *("a blank image", "a presentation slide", "a cartoon"),
    ),
}
