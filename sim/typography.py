"""Text as it was meant, whichever keyboard or word processor it came through."""

import unicodedata

_PUNCTUATION = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060", "")
)
# Cyrillic capitals, Cyrillic small letters and Greek capitals.
_LOOK_ALIKES = str.maketrans(
    "\u0410\u0412\u0421\u0415\u041d\u0406\u0408\u041a\u041c\u041e\u0420\u0405\u0422\u0425"
    "\u0430\u0441\u0435\u04bb\u0456\u0458\u043e\u0440\u0455\u0445\u0443"
    "\u0391\u0392\u0395\u0397\u0399\u039a\u039c\u039d\u039f\u03a1\u03a4\u03a7\u03a5",
    "ABCEHIJKMOPSTX" + "acehijopsxy" + "ABEHIKMNOPTXY",
)


def plain(text: str) -> str:
    """Return `text` with ordinary spaces, dashes and quotes, and Latin letters for look-alikes."""
    words = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION).split()
    return " ".join(map(_latin, words))


def _latin(word: str) -> str:
    """Swap look-alikes for Latin letters. A word with other foreign letters stays as it is."""
    latin = word.translate(_LOOK_ALIKES)
    return latin if latin.isascii() else word
