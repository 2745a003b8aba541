import re

import pytest
import typer
from typer.testing import CliRunner

from seedrank.cli.help import AUDIENCES
from seedrank.cli.main import app


def help_of(*group):
    return CliRunner().invoke(app, [*group, "--help"], env={"COLUMNS": "80"}).output


def test_every_command_stands_under_one_audience():
    sections = dict(re.findall(r"^(\w.*):\n((?:  .*\n)+)", help_of(), re.MULTILINE))
    listed = [name for heading in AUDIENCES for name in re.findall(r"^  (\w+)", sections[heading], re.MULTILINE)]
    assert sorted(listed) == sorted(typer.main.get_command(app).commands)


@pytest.mark.parametrize("path", [[], ["correct"], ["event"], ["db"]])
def test_no_description_is_cut_short_at_80_columns(path):
    root, shown = typer.main.get_command(app), help_of(*path)
    assert max(map(len, shown.splitlines())) <= 80
    for name, command in (root.commands[path[0]] if path else root).commands.items():
        assert f" {name} {command.help}" in " ".join(shown.split())
