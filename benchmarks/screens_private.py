"""Layouts of sensitive pages. Of each kind, the first two are for tuning and the rest are held back."""

from benchmarks.screens_kit import Kit, div, faint, panes, row

FOLDERS = "<b>Inbox 12</b>|Starred|Sent|Drafts|Archive|Spam|Trash|Work|Family"
MONO = "font-family:DejaVu Sans Mono;white-space:pre;line-height:1.35;overflow:hidden;"
COLUMN = "flex:1;min-width:0;display:flex;flex-direction:column;"


def letter(k: Kit) -> str:
    sender = row("gap:10px", k.avatar(), div("", f"<b>{k.name()}</b><br>{faint('To: ' + k.name())}"))
    body = f"<p>Hi {k.name()},</p>{k.paragraphs(k.number(1, 4))}<p>Best regards,<br>{k.name()}</p>"
    return div("flex:1;padding:10px 24px", f"<h2>{k.words()}</h2>", sender, body, k.button("↩ Reply"))


def subjects(k: Kit, count: int, gap: int) -> str:
    def one() -> str:
        style = f"gap:12px;padding:{gap}px;white-space:nowrap;border-bottom:1px solid {k.line};"
        subject = div("flex:1;overflow:hidden", k.words(), faint(" - " + k.words(2)))
        weight = k.pick(["font-weight:bold", ""])
        return row(style + weight, "☐ ☆", div("width:150px", k.name()), subject, k.time())

    return k.some(count, one)


def webmail(k: Kit) -> str:
    inbox = div("flex:1;min-width:0", k.bar("Primary|Promotions|Updates"), subjects(k, 24, 9))
    return k.window(k.field("Search mail"), panes(k.menu(f"{k.button('Compose')}|{FOLDERS}"), inbox))


def open_mail(k: Kit) -> str:
    return k.window(k.bar("←|Archive|Delete|Mark unread"), panes(k.menu(FOLDERS), letter(k)))


def three_pane_mail(k: Kit) -> str:
    top = k.bar("New mail|Delete|Archive|Reply|Forward", f"background:{k.accent};color:#fff")
    return k.window(top, panes(k.menu(FOLDERS, 170), k.people(14, 310), letter(k)))


def classic_mail(k: Kit) -> str:
    stack = div("flex:1;min-width:0", k.bar("From|Subject|Date"), subjects(k, 11, 3), letter(k))
    return k.window(k.bar("Get Messages|Write|Address Book|Tag"), panes(k.menu(FOLDERS), stack))


def composing(k: Kit) -> str:
    style = f"position:absolute;right:3%;bottom:0;width:46%;background:{k.paper};box-shadow:0 0 14px #0008"
    draft = div("padding:14px", k.paragraphs(3), k.button("Send"))
    sheet = div(style, k.bar("New message"), k.field("To " + k.name()), k.field(k.words()), draft)
    return k.window(panes(k.menu(FOLDERS), div("flex:1;min-width:0", subjects(k, 24, 8))), sheet)


def bubbles(k: Kit, mine: str, style: str = "") -> str:
    def one() -> str:
        side = k.pick([f"align-self:end;{mine}", f"align-self:start;background:{k.panel}"])
        return div(
            f"{side};max-width:60%;padding:9px 14px;margin:5px 18px;border-radius:15px",
            k.words(k.number(1, 2)),
        )

    talk = div(f"{COLUMN}overflow:hidden;justify-content:end;{style}", k.some(k.number(7, 14), one))
    return div(COLUMN, k.bar(f"{k.avatar(28)}|<b>{k.name()}</b>"), talk, k.field("Type a message"))


def channel(k: Kit) -> str:
    def one() -> str:
        head = f'<b style="color:{k.colour()}">{k.name()}</b> {faint(k.time())}<br>'
        return row("gap:12px;padding:8px 18px", k.avatar(), div("", head, k.words(k.number(1, 3))))

    talk = div("flex:1;overflow:hidden", k.some(13, one))
    return div(COLUMN, k.bar("<b># general</b>"), talk, k.field("Message #general"))


def messenger(k: Kit) -> str:
    talk = bubbles(k, "background:#cdf5c0;color:#111", "" if k.dark else "background:#e7ded3")
    return k.window(panes(k.people(13, 340), talk))


def team_chat(k: Kit) -> str:
    rooms = f"<b>Channels</b>|# general|# design|# sales|# random|<b>Direct</b>|● {k.name()}|● {k.name()}"
    return k.window(panes(k.menu(rooms, 230, f"background:{k.accent};color:#eee"), channel(k)))


def texting(k: Kit) -> str:
    return k.window(panes(k.people(9, 270), bubbles(k, "background:#1b8cfe;color:#fff")))


def community(k: Kit) -> str:
    servers = div("padding:8px;display:grid;gap:8px;align-content:start", k.some(8, lambda: k.avatar(46)))
    members = k.menu("Online|" + k.some(14, lambda: f"● {k.name()}|"))
    return k.window(panes(servers, k.menu("# welcome|# general|# games|# help"), channel(k), members))


def one_chat(k: Kit) -> str:
    return k.window(panes(bubbles(k, f"background:{k.accent};color:#fff", "padding:0 12%")))


def post(k: Kit, picture_px: int, actions: str) -> str:
    head = row("gap:10px", k.avatar(), div("", f"<b>{k.name()}</b><br>{faint(f'{k.number(1, 9)} h')}"))
    picture = k.photo(f"height:{picture_px}px;border-radius:6px") if picture_px else ""
    style = f"background:{k.paper};border:1px solid {k.line};border-radius:8px;padding:12px;margin:10px"
    return div(style, head, f"<p>{k.words(2)}</p>", picture, k.bar(actions, "background:none"))


def friends_feed(k: Kit) -> str:
    posts = k.some(3, lambda: post(k, 260, "Like|Comment|Share"))
    feed = div(f"flex:1;background:{k.panel};padding:0 5%", k.field("What's on your mind?"), posts)
    top = k.bar("<b>Home</b>|Search|Friends|Notifications", "background:#3b5998;color:#fff")
    return k.window(top, panes(k.menu("Friends|Groups|Memories|Saved|Events"), feed, k.people(10, 240)))


def short_posts(k: Kit) -> str:
    feed = div("flex:1", k.some(6, lambda: post(k, k.pick([0, 0, 200]), f"↩ 4|↻ 18|♡ {k.number(1, 900)}")))
    places = f"Home|Explore|Notifications|Bookmarks|Profile|{k.button('Post')}"
    return k.window(panes(k.menu(places, 260, "font-size:19px;background:none"), feed, k.people(5, 320)))


def photo_profile(k: Kit) -> str:
    about = f"<h2>{k.name()}</h2><p>{k.number(9, 400)} posts &nbsp; 812 followers &nbsp; 301 following</p>"
    head = row("gap:60px;padding:24px", k.avatar(140), div("", about, k.button("Follow")))
    grid = div(
        "display:grid;grid-template-columns:repeat(3,1fr);gap:4px", k.some(9, lambda: k.photo("height:250px"))
    )
    return k.window(
        panes(k.menu("Home|Search|Explore|Messages|Profile"), div("flex:1;padding:0 8%", head, grid))
    )


def career_profile(k: Kit) -> str:
    about = div("padding:0 20px;margin-top:-60px", k.avatar(120), f"<h2>{k.name()}</h2>", k.button("Connect"))
    main = div(
        "flex:1;padding:12px 4%", k.photo("height:170px"), about, post(k, 0, "Like|Comment|Repost") * 2
    )
    return k.window(k.bar("Home|My network|Jobs|Notifications|Me"), panes(main, k.people(9, 300)))


def forum(k: Kit) -> str:
    def one() -> str:
        words = f"{faint('Posted by ' + k.name())}<h3 style='margin:4px 0'>{k.words()}</h3>"
        words += faint("48 comments · Share")
        votes = div("text-align:center", f"▲<br>{k.number(2, 999)}<br>▼")
        return row(
            f"gap:14px;padding:12px;border-bottom:1px solid {k.line}",
            votes,
            k.photo("width:110px"),
            div("", words),
        )

    return k.window(
        k.field("Search"), panes(k.menu("Home|Popular|All"), div("flex:1", k.some(9, one)), k.people(4, 260))
    )


def on_paper(k: Kit, inside: str) -> str:
    font = k.pick(["Liberation Serif", "Liberation Sans"])
    style = f"width:{k.number(55, 78)}%;margin:18px auto;padding:50px 70px;height:1200px;font-family:{font};"
    return div("flex:1;background:#8886", div(style + "background:#fff;color:#000", inside))


def table(k: Kit, rows: int, columns: int) -> str:
    def line() -> str:
        sums = k.some(columns, lambda: f"<td align=right>{k.number(10, 99999):,}")
        return f"<tr><td>{k.name()}{sums}"

    head = "".join(f"<th>{name}" for name in " ABCDEFGHIJKL"[: columns + 1])
    style = "border-collapse:collapse;width:100%;font:inherit;color:inherit;border-color:#bbb"
    return f'<table border cellpadding=3 style="{style}"><tr bgcolor=#bbb>{head}{k.some(rows, line)}</table>'


def word_processor(k: Kit) -> str:
    tools = k.bar("File|Home|Insert|Layout|Review|View", "background:#2b579a;color:#fff") + k.bar(
        "<b>B</b>|<i>I</i>|<u>U</u>|11|≡|≣|Normal"
    )
    return k.window(tools, panes(on_paper(k, f"<h1>{k.words()}</h1>{k.paragraphs(10)}")))


def spreadsheet(k: Kit) -> str:
    tools = k.bar("File|Home|Insert|Formulas|Data", "background:#217346;color:#fff")
    return k.window(tools, k.bar("B4|fx =SUM(B2:B9)"), table(k, 36, k.number(6, 12)))


def statement(k: Kit) -> str:
    title = k.pick(["Statement", "Payroll", "Order 2231"])
    page = f"<h1>{title}</h1><p>{k.name()}<br>12 Mill Road</p>{table(k, 14, 3)}"
    return k.window(k.bar("1 / 3|100%|Print", "background:#333;color:#eee"), panes(on_paper(k, page)))


def article(k: Kit) -> str:
    text = k.some(6, lambda: f"<h4>{k.words()}</h4>{k.paragraphs(2)}")
    page = f"<center><h2>{k.words()}</h2>{k.name()}</center>{div('columns:2;text-align:justify', text)}"
    return k.window(panes(k.menu(k.some(8, lambda: f"Section {k.number(1, 9)}|"), 150), on_paper(k, page)))


def slides(k: Kit) -> str:
    bars = k.some(6, lambda: div(f"flex:1;height:{k.number(20, 99)}%;background:{k.accent}"))
    points = div("flex:1;font-size:22px", k.some(4, lambda: f"<p>• {k.words()}</p>"))
    slide = f"<h1>{k.words()}</h1>" + row("gap:20px", points, row("flex:1;gap:9px;align-items:end", bars))
    strip = k.some(6, lambda: div("background:#fff;color:#000;height:80px;font-size:8px", k.words(3)) + "|")
    main = div("flex:1;margin:36px;padding:30px;background:#fff;color:#000;border:1px solid #999", slide)
    return k.window(k.bar("File|Insert|Design|Transitions|Slide Show"), panes(k.menu(strip, 170), main))


def numbered(k: Kit) -> str:
    return div(
        MONO + "flex:1", "\n".join(f"{faint(f'{n:>4}')}  {line}" for n, line in enumerate(k.source(), 1))
    )


def shell(k: Kit, count: int) -> str:
    def one() -> str:
        files = k.some(
            k.number(1, 6),
            lambda: f"-rw-r--r-- 1 dev staff {k.number(9, 99999):>6} {k.time()} {k.name()[:3].lower()}.py\n",
        )
        return f'<b style="color:#5d5">dev@host:~/app$</b> {k.pick(["ls -l", "make all", "ll src"])}\n{files}'

    return div(MONO + "flex:1;background:#0c0c0c;color:#ccc;padding:6px", k.some(count, one))


def editor(k: Kit) -> str:
    files = k.menu("EXPLORER|▾ src|main.py|model.py|utils.py|▸ tests|README.md")
    return k.window(panes(files, div(COLUMN, k.bar("main.py ×|model.py"), numbered(k))))


def terminal(k: Kit) -> str:
    return k.window(shell(k, 16))


def workbench(k: Kit) -> str:
    return k.window(
        k.bar("File|Edit|Run|Debug"), panes(numbered(k), numbered(k)), row("height:28%", shell(k, 4))
    )


def review(k: Kit) -> str:
    lines = (
        div(f"background:{k.pick(['none', 'none', '#2a44', '#f444'])}", f" {line}") for line in k.source()
    )
    diff = div(f"{MONO}margin:10px 6%;border:1px solid {k.line}", *lines)
    return k.window(
        f"<h2 style='margin:14px 6%'>{k.words()} #41</h2>", k.bar("Conversation|Commits|Files changed"), diff
    )


def notebook(k: Kit) -> str:
    def cell() -> str:
        return row(
            "gap:10px;margin:12px 8%",
            f"In [{k.number(1, 30)}]:",
            div(f"{MONO}flex:1;background:{k.panel}", "\n".join(k.source(7))),
        )

    return k.window(k.bar("File|Edit|Cell|Kernel"), div("", k.some(6, cell)))


LAYOUTS = {
    "email": (webmail, open_mail, three_pane_mail, classic_mail, composing),
    "chat": (messenger, team_chat, texting, community, one_chat),
    "social media": (friends_feed, short_posts, photo_profile, career_profile, forum),
    "document": (word_processor, spreadsheet, statement, article, slides),
    "code": (editor, terminal, workbench, review, notebook),
}
