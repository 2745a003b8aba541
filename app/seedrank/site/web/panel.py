"""Words what an overlay's panel shows at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass

from seedrank.core import text
from seedrank.core.records import Row
from seedrank.live.records import Chance
from seedrank.site.web import wording


@dataclass(frozen=True)
class Panel:
    """A panel with no `heading` is not shown at all."""

    heading: str = ""
    chances: Sequence[Chance] = ()
    mode: str | None = None
    note: str | None = None
    stale: bool = False

    def in_words(self, top: int) -> Row:
        """Return what the page's script shows, with at most `top` racers."""
        lines = wording.lines(self.chances)
        # In a large field, early finishers make room for those whose odds still move.
        running = sum(not each.status for each in self.chances)
        done = sum(each.status == "done" for each in self.chances)
        skipped = max(0, done - max(top - running, top // 2))
        kept = (lines[: done - skipped] + lines[done:])[:top]
        return {
            "heading": self.heading,
            "mode": text.printable(self.mode or ""),
            "stake": wording.stake(self.chances) if lines else "",
            "time": ("Expected" if running else "Time") if lines else "",
            "lines": kept,
            "note": self.note or (f"and {len(lines) - len(kept)} more" if len(kept) < len(lines) else ""),
            "stale": self.stale,
        }
