import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedrank.core.errors import InputError
from seedrank.leagues.config import parse_config
from seedrank.leagues.jobs.selecting import check_config
from seedrank.leagues.league import BUILT_IN
from seedrank.scrape.starter import starter_config
from seedrank.service.wiring import HOOKS


def parse(text):
    config = parse_config(text, "seedrank.toml")
    check_config(config, HOOKS)
    return config


def test_main_applies_only_when_no_league_is_named():
    assert parse("").leagues == (BUILT_IN,)
    config = parse('[leagues.zelda]\ncategory = "alttpr"')
    assert ([league.name for league in config.leagues], config.default_league) == (["zelda"], "zelda")


def test_main_can_be_adjusted_without_restating_it():
    assert parse("[leagues.main]\nmin_finishes = 3").leagues == (BUILT_IN.model_copy(update={"min_finishes": 3}),)


def test_a_season_starts_from_the_rule_of_its_history():
    config = parse('[leagues.s5]\nhistory_from = "main"\nsince = 2026-05-04')
    main, season = config.leagues
    assert (main, season.rule.startswith(main.rule), config.default_league) == (BUILT_IN, True, "s5")


def test_priors_are_in_users_terms():
    [league] = parse("[leagues.x]\npriors.typical_finish_minutes = [60, 150]").leagues
    assert league.model_priors.typical_finish_seconds == (3600, 9000)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[leagues.x]\ncategory = "smr"\nskil = "Hard"', r"unknown key leagues\.x\.skil\. Did you mean skill"),
        ('defaultleague = "x"', "unknown key defaultleague"),
        ("[league.x]", "unknown key league. Did you mean leagues"),
        ("[leagues.x]\npriors.spread = 2", r"unknown key leagues\.x\.priors\.spread"),
        ("[leagues.x", "not valid TOML.*"),
        ('[leagues.x]\ncategory = "alttpr"\nskill = "Hard"', "seed settings"),
        ('[leagues.x]\ngoal = "Beat the game"', "needs a category"),
        ("[leagues.x]\nsince = 2025-01-02\nuntil = 2025-01-01", "later than"),
        ("[leagues.x]\npriors.typical_finish_minutes = [90, 30]", "shorter and then a longer"),
        ('[leagues.x]\nhistory_from = "main"', "needs since"),
        ('[leagues.x]\nmodel = "elo"', "no model 'elo'"),
        ('[leagues.x]\nschedule = "0 6 * * 1"', "weekdays by name"),
        ('[leagues.x]\nschedule = "0 6 1 * mon"', "not both"),
        ('[leagues.x]\nschedule = "daily"', "not a cron line"),
        ('[leagues."a/b"]', r"leagues\.a/b\.name"),
    ],
)
def test_a_fault_is_one_line_that_names_its_key(text, cause):
    with pytest.raises(InputError, match=cause) as raised:
        parse(text)
    assert "\n" not in str(raised.value)


@given(st.lists(st.text(min_size=1, max_size=20), min_size=1, max_size=4, unique=True))
def test_any_goal_survives_a_starter_file(goals):
    [league] = parse(starter_config("alttpr", goals[0], dict.fromkeys(goals, 3))).leagues
    assert (league.category, league.goal) == ("alttpr", (goals[0],))
