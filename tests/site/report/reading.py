"""Awkward text, and ways to read a written report."""

from selectolax.lexbor import LexborHTMLParser

ODD_LEAGUE = "Odd cup.html"
NAMES = [
    "<img src=x onerror=alert(1)>",
    "</script><script>alert(1)</script>",
    "O'Hara \"Ace\" \\'; --",
    "\U0001f3c1 Zoë {{ 7 * 7 }}",
    "שלום 12",
    "=1+1",
    "../../$__timeFilter(x) ${league}",
]
ODD_RACES = ["../../<b>final</b>", "</title></script>", "Heat 1", "heat-1"]
BOARD = "SELECT * FROM dashboard.leaderboard WHERE league = 'main' ORDER BY rank, skill_rank"
CUT_OFF = "[...document.querySelectorAll('.card')].filter(c => c.scrollWidth > c.clientWidth).map(c => c.innerText)"


def parsed(path):
    return LexborHTMLParser(path.read_text(encoding="utf-8"))


def everything_in(folder, pattern="*.*"):
    """The names and text of all pages and data files."""
    files = [path for path in folder.rglob(pattern) if path.is_file() and "assets" not in path.parts]
    return "\n".join(f"{path}\n{path.read_text(encoding='utf-8')}" for path in files)


def pick(page, picker, name):
    page.get_by_label(picker).fill(name)
    page.get_by_role("option").first.click()
