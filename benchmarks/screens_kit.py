"""Random words, colours and widgets, from which the pages are made. No page names a real product."""

import random
import statistics
import textwrap
from collections.abc import Callable
from html import escape
from pathlib import Path

NAMES = "Ana Ben Chloe Dev Elif Femi Greta Hugo Ines Jun Kofi Lena Mateo Nora Omar Priya Quinn Rosa Sven Tara"
SURNAMES = "Adams Baker Chen Diaz Evans Fischer Gupta Haddad Ito Jones Kim Lopez Meyer Novak Okafor Patel"
SENTENCES = (
    "Can we move the review to Thursday afternoon?",
    "The budget for next quarter is attached.",
    "Thanks, that works for me.",
    "I have updated the contract as we discussed.",
    "Running ten minutes late, sorry!",
    "Your appointment is confirmed for 14 March.",
    "Please send the signed form by Friday.",
    "Did you see the results yet?",
    "We closed the deal this morning.",
    "The rent is due on the first of the month.",
    "What a weekend that was!",
    "Let me know what you think.",
    "Sales rose by 12% in the northern region.",
    "I will call you when I land.",
    "The parties agree to keep these terms private.",
    "Happy birthday, have a great day!",
    "Notes from the planning meeting",
    "Who is bringing lunch?",
    "The tests fail on the new branch.",
    "Our flight leaves at seven.",
    "Both teams should report progress every week.",
    "ok see you there",
)
FONTS = ("Liberation Sans", "Open Sans", "DejaVu Sans")
_KEYWORDS = {"def", "return", "if", "else", "for", "in", "raise", "import", "class", "try", "except", "not"}


class Kit:
    def __init__(self, seed: str, photos: list[Path]) -> None:
        self.random, self._photos = random.Random(seed), photos
        self.pick, self.number = self.random.choice, self.random.randint
        self.dark = self.random.random() < 0.35
        self.paper, self.panel, self.ink, self.line = (
            ("#1e1f22", "#2b2d31", "#dcdee1", "#44474d")
            if self.dark
            else ("#fff", "#f0f2f5", "#1c1e21", "#d5d8dc")
        )
        self.accent = self.pick(["#1a73e8", "#0f6cbd", "#128c7e", "#5865f2", "#c5221f", "#611f69", "#d9480f"])

    def some(self, count: int, make: Callable[[], str]) -> str:
        return "".join(make() for _ in range(count))

    def name(self) -> str:
        return f"{self.pick(NAMES.split())} {self.pick(SURNAMES.split())}"

    def words(self, sentences: int = 1) -> str:
        return " ".join(self.random.choices(SENTENCES, k=sentences))

    def time(self) -> str:
        return f"{self.number(7, 22)}:{self.number(0, 59):02}"

    def colour(self, lightness: int = 50) -> str:
        return f"hsl({self.number(0, 359)} 55% {lightness}%)"

    def photo(self, style: str, inside: str = "") -> str:
        return div(f"background:url({self.pick(self._photos).as_uri()}) center/cover;{style}", inside)

    def avatar(self, side: int = 38) -> str:
        style = f"flex:none;width:{side}px;height:{side}px;border-radius:50%;"
        initial = f"background:{self.colour()};color:#fff;text-align:center;line-height:{side}px"
        return self.photo(style) if self.number(0, 2) else div(style + initial, self.name()[0])

    def button(self, text: str) -> str:
        style = f"background:{self.accent};color:#fff;border-radius:16px;padding:8px 20px;width:fit-content"
        return div(style, text)

    def field(self, text: str) -> str:
        return div(
            f"border:1px solid {self.line};border-radius:18px;padding:10px;margin:8px;color:#888", text
        )

    def menu(self, items: str, width: int = 200, style: str = "") -> str:
        rows = "".join(div("padding:8px 14px;white-space:nowrap", item) for item in items.split("|"))
        return div(f"flex:none;width:{width}px;background:{self.panel};{style}", rows)

    def bar(self, items: str, style: str = "") -> str:
        cells = "".join(div("", item) for item in items.split("|"))
        return row(f"flex:none;gap:22px;padding:9px 14px;background:{self.panel};{style}", cells)

    def people(self, count: int, width: int) -> str:
        def one() -> str:
            words = div(
                "white-space:nowrap;overflow:hidden", f"<b>{self.name()}</b><br>{faint(self.words())}"
            )
            return row(f"gap:10px;padding:10px;border-bottom:1px solid {self.line}", self.avatar(), words)

        return div(f"flex:none;width:{width}px;border-right:1px solid {self.line}", self.some(count, one))

    def paragraphs(self, count: int) -> str:
        return self.some(count, lambda: f"<p>{self.words(self.number(2, 8))}</p>")

    def source(self, count: int = 60) -> list[str]:
        """Coloured lines of Python's own library."""
        lines = Path(self.pick([random, statistics, textwrap]).__file__).read_text("utf-8").splitlines()
        lines = lines[(start := self.number(150, len(lines) - count)) : start + count]
        tints = ("#569cd6", "#ce9178", "#dcdcaa") if self.dark else ("#00f", "#a31515", "#795e26")

        def tinted(word: str) -> str:
            tint = tints[0] if word in _KEYWORDS else tints[1] if "'" in word else "(" in word and tints[2]
            return f'<span style="color:{tint}">{escape(word)}</span>' if tint else escape(word)

        return [" ".join(map(tinted, line.split(" "))) for line in lines]

    def window(self, *parts: str) -> str:
        """With a title bar or a browser's, maximised or on a desktop."""
        address = div(
            f"flex:1;background:{self.paper};border-radius:12px;padding:4px 12px", "example.org/app"
        )
        top = self.pick(
            [
                self.bar('<span style="color:#f55">●</span> <span style="color:#fb3">●</span> ●'),
                self.bar("New tab ×|Untitled ×|+")
                + row(f"gap:14px;padding:5px;background:{self.panel}", "← → ↻", address),
            ]
        )
        style = f"display:flex;flex-direction:column;background:{self.paper};color:{self.ink};overflow:hidden"
        if self.number(0, 3):
            return div(f"{style};height:100%", top, *parts)
        inset = " ".join(f"{self.number(2, 14)}%" for _ in range(4))
        return self.photo("height:100%", div(f"{style};position:absolute;inset:{inset}", top, *parts))


def div(style: str, *inside: str) -> str:
    return f'<div style="{style}">{"".join(inside)}</div>'


def row(style: str, *inside: str) -> str:
    return div(f"display:flex;{style}", *inside)


def panes(*inside: str) -> str:
    return row("flex:1;min-height:0;overflow:hidden", *inside)


def faint(text: str) -> str:
    return f'<span style="color:#888">{text}</span>'
