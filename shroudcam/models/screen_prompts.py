"""The phrases that stand for what a screen shows."""


def _showing(*things: str) -> tuple[str, ...]:
    # When every phrase names the screen, only what is on it decides.
    return tuple(f"a screen showing {thing}" for thing in things)


# A kind scores as the mean of its phrases: the best one alone would mostly describe the device.
PROMPTS: dict[str, tuple[str, ...]] = {
    "email": _showing(
        "an email inbox",
        "an email message",
        "gmail",
        "microsoft outlook",
        "an email client",
        "a list of emails",
        "webmail",
        "apple mail",
    ),
    "chat": _showing(
        "a chat conversation",
        "text messages",
        "whatsapp",
        "slack",
        "discord",
        "a messenger app",
        "chat bubbles",
        "a group chat",
        "microsoft teams chat",
        "telegram desktop",
        "imessage",
    ),
    "social media": _showing(
        "a social media feed",
        "facebook",
        "twitter",
        "instagram",
        "linkedin",
        "reddit",
        "a profile page",
        "a facebook news feed",
        "a twitter timeline",
        "posts with photos and comments",
        "a social network website",
    ),
    "document": _showing(
        "a text document",
        "microsoft word",
        "a pdf file",
        "a spreadsheet",
        "an invoice",
        "a letter",
        "presentation slides",
        "a page of text",
        "microsoft excel",
        "google docs",
    ),
    "code": _showing(
        "source code", "a code editor", "a command line terminal", "github", "visual studio code"
    ),
    "other": (
        *_showing(
            "a photo",
            "a photo of a person",
            "a landscape",
            "a movie",
            "a tv show",
            "sports",
            "a video player",
            "a video game",
            "a puzzle game",
            "a map",
            "a desktop wallpaper",
            "app icons",
            "a screensaver",
            "a clock",
            "the weather forecast",
            "a music player",
        ),
        "a screen that is switched off",
        "a blank screen",
        "the back of a laptop",
        "the back of a phone",
        "a kitchen appliance",
        "a framed picture",
        "a window",
        "a piece of furniture",
    ),
}
