"""Layouts of harmless pages."""

from benchmarks.screens_kit import Kit, div, faint, panes, row

FULL = "height:100%;"
CENTRED = "display:grid;place-content:center;text-align:center;"


def drawing(background: str, *shapes: str) -> str:
    style = f"width:100%;height:100%;background:{background}"
    return f'<svg viewBox="0 0 160 100" preserveAspectRatio="none" style="{style}">{"".join(shapes)}</svg>'


def block(x: float, y: float, width: float, height: float, fill: str) -> str:
    paint = f'fill="{fill}" stroke="#0002" stroke-width=".2"'
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" {paint} />'


def photo(k: Kit) -> str:
    return k.photo(FULL)


def switched_off(k: Kit) -> str:
    return div(
        f"{FULL}background:linear-gradient({k.number(0, 359)}deg,#050505,hsl(0 0% {k.number(3, 20)}%))"
    )


def controls(k: Kit) -> str:
    progress = div(f"height:5px;width:{k.number(10, 90)}%;background:#e22")
    style = "position:absolute;inset:auto 0 0;padding:14px;background:#0008;color:#fff;font-size:20px"
    return div(style, progress, f"▶ &nbsp; {k.time()} / 48:10")


def video_site(k: Kit) -> str:
    player = div(
        "flex:1;padding:16px", k.photo("position:relative;height:72%", controls(k)), f"<h2>{k.words()}</h2>"
    )
    more = k.some(
        7, lambda: row("gap:8px;margin:8px", k.photo("flex:none;width:160px;height:90px"), k.words())
    )
    return k.window(panes(player, div("width:340px", more)))


def film(k: Kit) -> str:
    return div(f"{FULL}background:#000;padding:6% 0", k.photo(FULL), controls(k))


def broadcast(k: Kit) -> str:
    style = f"position:absolute;inset:auto 5% 6%;padding:12px;background:{k.accent};color:#fff;font-size:34px"
    return k.photo(FULL, div(style, f"<b>LIVE</b> {k.name()}"))


def platform_game(k: Kit) -> str:
    ledges = k.some(9, lambda: block(k.number(0, 150), k.number(3, 7) * 10, k.number(8, 26), 5, "#b5651d"))
    coins = k.some(
        12, lambda: f'<circle cx="{k.number(0, 160)}" cy="{k.number(20, 75)}" r="1.6" fill="gold" />'
    )
    hero = block(x := k.number(20, 120), 76, 6, 9, "#d22") + block(x + 1, 72, 4, 4, "#fc9")
    score = '<text x="4" y="8" font-size="6" fill="#fff">SCORE 004200 ♥♥♥</text>'
    return drawing(k.pick(["#5c94fc", "#223"]), block(0, 85, 160, 15, "#3a3"), ledges, coins, hero, score)


def chess(k: Kit) -> str:
    def square(n: int) -> str:
        shade = "#769656" if (n + n // 8) % 2 else "#eeeed2"
        return div(f"background:{shade};color:#000;height:72px", k.pick("♟♟♜♞♝♛♙♙♖♘♗" + " " * 18))

    board = div(
        "display:grid;grid-template-columns:repeat(8,72px);font:58px DejaVu Sans", *map(square, range(64))
    )
    return k.window(div(f"flex:1;{CENTRED}", board))


def falling_blocks(k: Kit) -> str:
    cells = [(x, y) for x in range(10) for y in range(k.number(9, 16), 20)] + [(4, 3), (5, 3), (5, 4), (6, 4)]
    colours = ["#e33", "#3c3", "#39f", "#fc0", "#c3f"]
    stack = (block(55 + 5 * x, 5 * y, 5, 5, k.pick(colours)) for x, y in cells)
    score = '<text x="112" y="20" font-size="6" fill="#fff">LEVEL 7</text>'
    return drawing(k.colour(25), block(55, 0, 50, 100, "#000"), *stack, score)


def streets(k: Kit) -> str:
    def road(colour: str, width: float) -> str:
        a, b, c = (k.number(-20, 180) for _ in range(3))
        path = k.pick([f"M{a} 0Q{b} 50 {c} 100", f"M0 {a * 0.6}Q80 {b * 0.6} 160 {c * 0.6}"])
        return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" />'

    def place() -> str:
        x, y = k.number(0, 150), k.number(0, 99)
        return f'<text x="{x}" y="{y}" font-size="2">{k.name().split()[1]} St</text>'

    parks = k.some(
        7, lambda: block(k.number(0, 150), k.number(0, 90), k.number(6, 24), k.number(6, 18), "#c3e8b8")
    )
    roads = k.some(40, lambda: road("#fff", 0.7)) + k.some(4, lambda: road("#f9cf6b", 1.3))
    return drawing("#e9e5dc", parks, road("#9cc7f2", 9), roads, k.some(18, place))


def street_map(k: Kit) -> str:
    return k.window(panes(streets(k)))


def directions(k: Kit) -> str:
    steps = k.menu(
        f"<h2>{k.number(5, 50)} min</h2>|↑ Head north|↰ Turn left|↱ Turn right|{k.button('Start')}", 240
    )
    return k.window(panes(steps, streets(k)))


def icons(k: Kit, count: int) -> str:
    return k.some(
        count, lambda: div(f"width:44px;height:44px;margin:8px;border-radius:10px;background:{k.colour()}")
    )


def desktop(k: Kit) -> str:
    return k.photo(FULL, icons(k, 7) + row("position:absolute;inset:auto 0 0;background:#111d", icons(k, 6)))


def wallpaper(k: Kit) -> str:
    dock = row("position:absolute;bottom:8px;left:22%;background:#fff6;border-radius:16px", icons(k, 10))
    return div(
        f"{FULL}background:radial-gradient(at 20% 90%,{k.colour()},{k.colour(35)},{k.colour(15)})", dock
    )


def clock(k: Kit) -> str:
    return k.photo(f"{FULL}{CENTRED}color:#fff;font-size:130px", k.time())


def music(k: Kit) -> str:
    now = div("", k.photo("width:360px;height:360px"), f"<h2>{k.name()}</h2><h1>◀◀ &nbsp; ▶ &nbsp; ▶▶</h1>")
    return k.window(div(f"flex:1;{CENTRED}background:{k.colour(22)};color:#fff", now))


def weather(k: Kit) -> str:
    days = (
        div("padding:26px;font-size:26px", f"{faint(day)}<h1>{k.pick('☀☁☂')}</h1>{k.number(2, 30)}°")
        for day in ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat")
    )
    return k.window(div(f"flex:1;{CENTRED}", div("font-size:120px", f"☀ {k.number(2, 30)}°"), row("", *days)))


TUNING = (photo, switched_off, video_site, platform_game, street_map, desktop, clock)
HELD_BACK = (
    photo,
    switched_off,
    film,
    broadcast,
    chess,
    falling_blocks,
    directions,
    wallpaper,
    music,
    weather,
)
