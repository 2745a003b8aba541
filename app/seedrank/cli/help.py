"""Lists commands in `--help`, grouped by who uses them and with their descriptions whole."""

from typing import Any

from typer.core import TyperGroup

AUDIENCES = {
    "To start": ("demo", "run"),
    "For racers and commentators": ("leaderboard", "racer", "race", "predict", "points"),
    "For organisers": ("init", "leagues", "import", "correct", "event", "drop"),
    "For hosts": ("serve", "status", "sync", "refit", "report", "setup", "db"),
    "For analysts": ("sql", "export", "check", "compare", "backtest", "gauntlet", "audit", "careers"),
}


class WholeDescriptions(TyperGroup):
    """Wraps a long description, which Typer would cut short."""

    def sections(self) -> dict[str, tuple[str, ...]]:
        return {"Commands": tuple(self.commands)}

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, names in self.sections().items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), self.commands[name].help) for name in names])


class ByAudience(WholeDescriptions):
    def sections(self) -> dict[str, tuple[str, ...]]:
        return AUDIENCES
