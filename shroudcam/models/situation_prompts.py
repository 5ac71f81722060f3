"""The phrases that stand for each situation."""

# A situation scores as its best phrase. "Ordinary" is too vague to win, so each look-alike has its own.
PROMPTS: dict[str, tuple[str, ...]] = {
    "shower": (
        "a person taking a shower",
        "a person standing in a shower",
        "a wet person washing their hair in the shower",
        "a person in a bathtub",
        "a person behind a shower screen",
    ),
    "sleeping": (
        "a person sleeping in bed",
        "a person asleep with their eyes closed and their head on a pillow",
        "a person asleep on a sofa",
        "a woman sleeping",
        "a man sleeping",
        "a couple sleeping",
        "a woman sleeping in bed with eyes closed",
    ),
    "toilet": ("a person sitting on a toilet", "a person using the toilet", "a man standing at a urinal"),
    "dressing": (
        "a person getting dressed",
        "a person taking off their shirt",
        "a shirtless man in a room",
        "a woman in underwear in a room",
        "a shirtless man on a webcam",
        "a woman in a bra",
        "a naked person in a room",
        "a person changing clothes in a bedroom",
        "a person wrapped in a towel",
    ),
    "ordinary": (
        *("a person", "a person on a video call", "a person looking at the camera"),
        *("a person working at a computer", "a person using a phone", "a person taking a photo"),
        *("a person eating or drinking", "a person cooking", "a person dancing"),
        *("a person playing a video game", "a person playing sport"),
        *("a person sitting on a chair", "a person sitting on a sofa", "a person standing in a room"),
        "a person reading in bed",
        *("a person lying in bed awake using a phone", "a person using a laptop in bed"),
        *("a person lying on a sofa using a phone", "a person lying down looking at a phone"),
        *("a person brushing their teeth", "a person at a bathroom mirror"),
        *("a close-up of a toilet bowl", "a toilet seen from above"),
        *("a portrait of a person in a bedroom", "a portrait of a person in a bathroom"),
        *("a woman in a tank top", "a woman in a dress", "a child in a dress"),
        *("a man in a t-shirt", "a person in a shirt and tie", "a person in a coat"),
        *("people outdoors", "people at the beach", "a close-up of a hand", "a pet", "a dark room"),
    ),
}
