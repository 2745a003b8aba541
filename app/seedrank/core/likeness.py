"""Matches names loosely, for searches and suggestions. Only `fold` says that two names are one racer's.

`likeness` in the report's page.js takes the same steps with these same letters, and a test holds the two together.
"""

import re
import unicodedata

# Unicode does not split these into a plain letter and a mark. Everything is lower case by then.
PLAIN_LETTERS = {
    "ß": "ss",
    "æ": "ae",
    "œ": "oe",
    "þ": "th",
    "ł": "l",
    "ø": "o",
    "đ": "d",
    "ð": "d",
    "ħ": "h",
    "ŧ": "t",
    "\u0131": "i",
    "\u03c2": "\u03c3",
    **dict.fromkeys("\u2018\u2019\u201b\u02bb\u02bc\u2032`", "'"),
    **dict.fromkeys("\u201c\u201d", '"'),
    **dict.fromkeys("\u2010\u2013\u2014", "-"),
}


def likeness(name: str) -> str:
    """Strip a name of letter case, accents, curly quotes, invisible characters and the `#1234` of a full name."""
    # An acute accent typed as an apostrophe would be split into a space and a mark.
    letters = unicodedata.normalize("NFKD", name.replace("\u00b4", "'")).lower()
    kept = (letter for letter in letters if not unicodedata.category(letter).startswith(("M", "Cf")))
    return re.sub(r"(?<=\S)#[0-9]{4}$", "", " ".join("".join(PLAIN_LETTERS.get(c, c) for c in kept).split()))
