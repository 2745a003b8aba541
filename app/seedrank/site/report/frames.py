"""Describes a page apart from its frame, which is the head, the header and the menu that all pages share.

A report's folder may be copied to any host, so its pages link to nothing that needs a service. For the website, the
report also stores each page's content, which is framed anew with Live, Overlay and any notice.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from seedrank.public.addresses import league_folder

# Each league's pages, as its menu lists them. The second kind stands under one heading.
LEADING = ("index", "points", "events", "match", "races", "live")
FURTHER = ("guide", "overlay", "analyses", "seeds", "forecasts", "model", "data")
OF_A_SERVICE = ("live", "overlay")
# The folder holds these only while a website serves it.
MENUS_FILE, CONTENTS_FOLDER = ".website/menus.json", ".website/pages/"
# A page that the menu does not list belongs to one that it does.
_SECTIONS = {
    **dict.fromkeys(("racer", "unrated", "mode"), "index"),
    "race": "races",
    "event": "events",
    "field": "match",
    "room": "live",
    "builder": "overlay",
    "api": "data",
}


class Content(NamedTuple):
    """A page's own parts. `root` leads from it to the top of the site, and the last five are HTML."""

    template: str
    league: str | None
    root: str
    title: str
    description: str
    scripts: str
    main: str
    footer: str


class Menu(NamedTuple):
    """A league's menu lists those of its pages that have something to show."""

    league: str | None
    pages: Sequence[str]


class Link(NamedTuple):
    label: str
    address: str
    is_current: bool


class Header(NamedTuple):
    league: str | None
    home: str
    leagues: list[Link]
    leading: list[Link]
    further: list[Link]


def label(page: str) -> str:
    return "Leaderboard" if page == "index" else page.capitalize()


def header(content: Content, menus: Sequence[Menu], *, is_served: bool) -> Header:
    """Return a page's links. A page of no known league is the first league's."""
    own = next(
        (menu for menu in menus if menu.league == content.league), menus[0] if menus else Menu(None, OF_A_SERVICE)
    )
    section = _SECTIONS.get(content.template, content.template)

    def address(league: str | None, page: str) -> str:
        if page in OF_A_SERVICE:
            return f"/{page}?{urlencode({'league': league})}" if league and len(menus) > 1 else f"/{page}"
        return f"{content.root}{league_folder(league)}{page}.html" if league else content.root

    def links(pages: Iterable[str]) -> list[Link]:
        listed = (page for page in pages if page in own.pages and (is_served or page not in OF_A_SERVICE))
        return [Link(label(page), address(own.league, page), page == section) for page in listed]

    leagues = [
        Link(str(menu.league), address(menu.league, section if section in menu.pages else "index"), menu is own)
        for menu in menus
    ]
    return Header(own.league, address(own.league, "index"), leagues, links(LEADING), links(FURTHER))
