"""Follows a page of the docs as a reader would, and checks that the output it quotes is what its commands print.

| A fenced block       | Is                                                                             |
| -------------------- | ------------------------------------------------------------------------------ |
| `sh`                 | Run, a command at a time. `> FILE` saves a command's output                    |
| `csv title=NAME`     | Saved as the file NAME, in any language                                        |
| `text`               | The output of the `sh` block before it. A line `...` stands for any lines      |
| `text estimates`     | The same, where a fit's randomness moves the figures and the demo's dates move |
"""

import re
import shlex
from contextlib import ExitStack
from pathlib import Path

import httpx
from markdown_it import MarkdownIt

from seedrank.core.clock import parse_duration
from tests.processes import eventually, running

ROOT = Path(__file__).parents[2]
# A chance from 1,000 draws has a standard error of up to 1.6 points, and both the page's and the test's have one.
POINTS_OF_A_CHANCE, POINTS_OF_A_SKILL, SHARE_OF_A_TIME = 5, 2, 0.04
_ESTIMATE = re.compile(r"(\d{4}-\d\d-\d\d|\d+:\d\d:\d\d|[<>+-]?\d+(?:\.\d+)?%)")


def follow(page, install, stand_ins=None):
    """Run a page's blocks in order, in the current folder, and open each address of a website that it has started.

    `stand_ins` maps the start of a command to a function that takes its words and returns its output, or to None to
    pass it over. Any other command must be `seedrank`.
    """
    with ExitStack() as services:
        reader, printed = _Reader(install, stand_ins or {}, services), ""
        for block in MarkdownIt().parse((ROOT / page).read_text()):
            kind = block.info.split() if block.type == "fence" else []
            if titles := [word.removeprefix("title=") for word in kind if word.startswith("title=")]:
                Path(titles[0]).write_text(block.content)
            elif kind == ["sh"]:
                printed = "".join(map(reader.run, commands(block.content)))
            elif kind[:1] == ["text"]:
                assert quotes(block.content, printed, estimates="estimates" in kind), (
                    f"{page}:{block.map[0] + 1} quotes\n{block.content}\nbut the commands printed\n{printed}"
                )
            elif block.type == "inline":
                reader.open_addresses(block.content)


def commands(script):
    """Split a script into commands, each a list of words. A quotation or a backslash may carry one over lines."""
    pending = ""
    for line in script.replace("\\\n", "").splitlines(keepends=True):
        try:
            words = shlex.split(pending := pending + line, comments=True)
        except ValueError:
            continue
        pending = ""
        if words:
            yield words
    assert not pending, f"a quotation is left open in {pending}"


class _Reader:
    def __init__(self, install, stand_ins, services):
        self._install, self._stand_ins, self._services = install, stand_ins, services
        self._websites = {}

    def run(self, words):
        if words[-2:-1] == [">"]:
            Path(words[-1]).write_text(self.run(words[:-2]))
            return ""
        for start, stand_in in self._stand_ins.items():
            if " ".join(words).startswith(start):
                return stand_in(words) if stand_in else ""
        assert words[0] == "seedrank", f"nothing stands in for {shlex.join(words)}"
        return self._serve(words[1:]) if "--http" in words else self._install.run(*words[1:])

    def open_addresses(self, prose):
        for address, url in self._websites.items():
            for path in re.findall(rf"http://{re.escape(address)}([^\s>)`]*)", prose):
                # An overlay's page loads whatever is wrong with its address, so ask for what it would show.
                reply = _get(url + path.replace("/overlay/", "/frames/"))
                assert reply.status_code == 200, (path, reply.text)

    def _serve(self, arguments):
        """Start the service on a free port, and leave it running to the end of the page."""
        address = arguments[arguments.index("--http") + 1]
        service = self._services.enter_context(running(*("127.0.0.1:0" if w == address else w for w in arguments)))
        url = self._websites[address] = eventually(lambda: service.events("website"))[0]["url"]
        eventually(lambda: _get(url).is_success)
        return ""


def _get(url):
    return httpx.get(url, timeout=60, follow_redirects=True, trust_env=False)


def quotes(quoted, printed, *, estimates=False):
    """Say whether the quoted lines are the printed ones, however they are spaced and wrapped."""
    wanted, found = _words(quoted), _words(printed)
    # These are the places in the output that the quotation can have reached.
    places = {0}
    for word in wanted:
        if word == "...":
            places = set(range(min(places), len(found) + 1))
        else:
            places = {at + 1 for at in places if at < len(found) and _same(word, found[at], estimates)}
        if not places:
            return False
    return len(found) in places


def _words(output):
    """Leave out the rules under tables' headings, whose lengths follow the widest cell."""
    return [word for line in output.splitlines() if line.strip("-+ ") for word in line.split()]


def _same(quoted, printed, estimates):
    if not estimates:
        return quoted == printed
    ours, theirs = _ESTIMATE.split(quoted), _ESTIMATE.split(printed)
    return ours[::2] == theirs[::2] and all(map(_close, ours[1::2], theirs[1::2]))


def _close(quoted, printed):
    if "%" in quoted and "%" in printed:
        points = POINTS_OF_A_SKILL if quoted[0] in "+-" else POINTS_OF_A_CHANCE
        return abs(float(quoted.strip("<>%")) - float(printed.strip("<>%"))) <= points
    if ":" in quoted and ":" in printed:
        return abs(parse_duration(quoted) - parse_duration(printed)) <= SHARE_OF_A_TIME * parse_duration(quoted)
    return quoted.count("-") == printed.count("-") == 2
