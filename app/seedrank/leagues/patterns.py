"""Checks the patterns that organisers write, and searches rooms' text for them in bounded time."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated

from pydantic import BeforeValidator
from pydantic_core import SchemaError, SchemaValidator, core_schema

MOST_PATTERNS, LONGEST_PATTERN = 20, 500
# A search takes time in proportion to the text's length times the pattern's, with its counted repeats written out.
LONGEST_WRITTEN_OUT, LONGEST_TEXT = 5000, 4000

_TOKEN = re.compile(r"\\[pPxuUb]\{[^}]*\}|\\.|\[(?:\\.|[^\]\\])*\]|(?P<repeat>\{[\d\s,]+\})|.", re.DOTALL)


def is_found(patterns: Iterable[str], text: str) -> bool:
    return any(_finder(pattern).isinstance_python(text[:LONGEST_TEXT]) for pattern in patterns)


@lru_cache(2048)
def _finder(pattern: str) -> SchemaValidator:
    """Compile a pattern with Rust's engine, which takes linear time on any text that someone writes in a room."""
    return SchemaValidator(core_schema.str_schema(pattern=f"(?imR){pattern}", regex_engine="rust-regex"))


def written_out_length(pattern: str) -> int:
    """Return the number of symbols in a pattern if each counted repeat, as in `(ab){3}`, were written out."""
    groups, last = [0], 0
    for token in _TOKEN.finditer(pattern[:LONGEST_PATTERN]):
        if token[0] == "(":
            groups.append(last := 0)
        elif token[0] == ")" and len(groups) > 1:
            last = groups.pop()
            groups[-1] += last
        elif token["repeat"]:
            times = max([1, *map(int, re.findall(r"\d+", token[0]))])
            groups[-1] += last * (times - 1)
            last *= times
        elif token[0] not in "?*+":
            last = 1
            groups[-1] += last
    return sum(groups)


def checked_patterns(given: object, owner: str) -> tuple[str, ...]:
    """Return one pattern or a list of them as a tuple. `owner` says in an error whose they are."""
    patterns = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not (0 < len(patterns) <= MOST_PATTERNS and all(isinstance(pattern, str) for pattern in patterns)):
        raise ValueError(f"{owner} needs a pattern in quotes, or a list of up to {MOST_PATTERNS}")
    for pattern in patterns:
        if len(pattern) > LONGEST_PATTERN or "\0" in pattern or "\b" in pattern:
            raise ValueError(
                f"a pattern of {owner} is over {LONGEST_PATTERN} characters or holds a control character. "
                "Write patterns in single quotes, which keep their backslashes"
            )
        try:
            _finder(pattern)
        except SchemaError as error:
            fault = str(error).strip().splitlines()[-1].rpartition("rror: ")[2].rstrip(".")
            raise ValueError(f"the pattern {pattern!r} of {owner} cannot be used: {fault}") from None
    return patterns


def _picking(given: object) -> tuple[str, ...]:
    patterns = () if given in ([], ()) else checked_patterns(given, "the league")
    if everything := [pattern for pattern in patterns if is_found([pattern], "")]:
        raise ValueError(f"the pattern {everything[0]!r} needs no text to match, and so picks no room in particular")
    return patterns


InfoPatterns = Annotated[tuple[str, ...], BeforeValidator(_picking)]
