import math

import numpy as np
import pytest

from seedrank.core.errors import InputError
from seedrank.leagues.config import parse_config
from seedrank.leagues.league import League
from seedrank.leagues.modes import mode_of
from seedrank.scrape.mode_hints import mode_hints
from seedrank.scrape.starter import starter_config
from tests.factories import room

TABLE = """
modes.Crosskeys = ['cross-?keys', '\\bxk\\b']
modes.Keys = 'keys'
modes."All dungeons" = '^ad$'
"""


def league_with(modes):
    return parse_config(f'[leagues.x]\ncategory = "alttpr"\n{modes}', "seedrank.toml").leagues[0]


@pytest.mark.parametrize(
    ("goal", "info", "mode"),
    [
        ("Beat the game", "Weekly CROSSKEYS with Ann", "Crosskeys"),
        ("Beat the game", "xk!", "Crosskeys"),
        ("Keysanity", "", "Keys"),
        ("Beat the game", "Round 1\r\nAD\r\nseed", "All dungeons"),
        ("Beat the game", "xkcd, a bad seed", None),
    ],
)
def test_the_first_mode_found_in_the_goal_or_the_info_wins(goal, info, mode):
    assert mode_of(league_with(TABLE).modes, goal, info, custom_goal=False) == mode


def test_a_goal_is_a_mode_unless_it_is_free_text():
    modes = league_with('modes = "goal"').modes
    assert [mode_of(modes, "Any%", "", custom_goal=custom) for custom in (False, True)] == ["Any%", None]


def test_modes_keep_their_order_when_stored_and_pass_to_a_season():
    text = f"[leagues.x]\ncategory = 'alttpr'\n{TABLE}\n[leagues.s]\nhistory_from = 'x'\nsince = 2025-01-01"
    league, season = parse_config(text, "seedrank.toml").leagues
    stored = league.model_dump(mode="json", exclude_defaults=True)
    assert [name for name, _ in stored["modes"]] == ["Crosskeys", "Keys", "All dungeons"]
    assert League.model_validate(stored).modes == season.modes == league.modes
    assert "modes" not in league_with("").model_dump(mode="json", exclude_defaults=True)


def test_a_pattern_that_would_backtrack_for_ever_is_answered():
    assert mode_of(league_with("modes.Slow = '(a+)+b'").modes, "", "a" * 5000, custom_goal=False) is None


@pytest.mark.parametrize(
    ("modes", "cause"),
    [
        ('modes = "goals"', 'must be "goal"'),
        ("modes = ['a', 'b']", 'must be "goal"'),
        ("modes.A = '('", "unclosed group"),
        ("modes.A = '(?!x)'", "look-around"),
        ("modes.A = '((a{999}){999}){999}'", "size limit"),
        ('modes.A = "\\bopen\\b"', "single quotes"),
        ("modes.A = []", "needs a pattern"),
        ("modes.A.b = 'x'", "needs a pattern"),
        ("modes.' ' = 'x'", "printable"),
        ("modes = {Open = 'a', open = 'b'}", "differ only in case"),
    ],
)
def test_a_bad_setting_gets_one_line(modes, cause):
    with pytest.raises(InputError, match=rf"^seedrank.toml: leagues.x.modes: .*{cause}.*$"):
        league_with(modes)


def test_suggested_modes_are_the_words_that_go_with_length_and_can_be_pasted():
    rng, minutes = np.random.default_rng(0), {"open": 90, "crosskeys": 150, "blitz": 40}
    races, info, truth = [], {}, {}
    for day in range(300):
        mode, host = rng.choice(list(minutes)), rng.choice(["Speedy", "Host"])
        seconds = 60 * minutes[mode] * math.exp(rng.normal(-0.4 * (host == "Speedy"), 0.1))
        races.append(room({"ann": seconds}, day))
        truth[races[-1].name] = mode.title()
        info[races[-1].name] = f"Weekly {mode} by {host} ({rng.choice(['Bow', 'Hookshot'])}) https://x.example/{mode}2"
    hints = mode_hints(races, info, ["Speedy", "The Host"])
    assert {"crosskeys", "blitz"} <= {hint.word for hint in hints} <= set(minutes)
    text = starter_config("alttpr", "Any%", {"Any%": 300}, hints)
    assert parse_config(text, "").leagues[0].modes == ()
    modes = parse_config(text.replace("# modes.", "modes."), "").leagues[0].modes
    assert all(mode_of(modes, "Any%", info[race], custom_goal=False) in (truth[race], None) for race in info)
