"""Random damage to text, for fuzzing the parsers."""

import re

SCRAPS = [
    *",;|\t\n\"'=:()[]{}+-/.#* 0\0\\\u00b2\u0663\u2212\ufeff",
    *["", "A", "11", "22", "99999", "-1", "1e999", "nan", "true", "9" * 5000, " " * 3000, "8-Aug"],
    *[
        "hard",
        "soft",
        "pair",
        "s",
        "Y",
        "N",
        "surrender",
        "split",
        "insure",
        "else",
        "under",
        " v ",
    ],
]


def damaged(text, shuffler):
    """`text` with a few of its characters, words or lines replaced, repeated or dropped."""
    for _ in range(shuffler.randint(1, 3)):
        pieces = re.findall(shuffler.choice([r"(?s).", r"\w+|\W", r".*\n?"]), text) or [""]
        at, other = shuffler.randrange(len(pieces)), shuffler.choice(pieces)
        scrap = shuffler.choice(SCRAPS)
        pieces[at] = shuffler.choice(["", scrap, pieces[at] + scrap, other, pieces[at] * 2])
        text = "".join(pieces)
    return text
