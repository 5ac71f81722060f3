"""The phrases for and against taking a photo."""


def _someone(*doings: str) -> tuple[str, ...]:
    return tuple(f"a person {doing}" for doing in doings)


# A selfie is on neither side: its phrase fits anyone who faces the camera from close by.
PROMPTS: dict[str, tuple[str, ...]] = {
    "for": (
        "a photographer",
        *_someone("taking a photo", "taking a photo with a camera", "taking a photo with a phone"),
        *_someone("holding up a phone to take a picture", "looking through the viewfinder of a camera"),
        *_someone("filming with a video camera", "pointing a camera", "holding a camera"),
        *_someone("photographing something"),
    ),
    "against": (
        *("a person", "a portrait of a person", "a crowd of people", "a blurry person"),
        *_someone("texting on a phone", "looking down at a phone", "reading a text message on a cell phone"),
        *_someone("talking on the phone", "holding a phone to their ear", "making a phone call"),
        *_someone("holding a phone", "showing a phone", "using a computer", "typing on a laptop"),
        *_someone("drinking from a cup", "drinking from a bottle", "drinking", "eating", "cooking"),
        *_someone("waving", "waving a hand", "touching their face", "adjusting their glasses", "stretching"),
        *_someone("standing", "sitting", "walking", "smiling", "talking", "dancing", "sleeping"),
        *_someone("reading a book", "playing a video game", "brushing their teeth", "seen from behind"),
        *_someone("singing into a microphone"),
    ),
}
