"""Names that nobody has, so that even a given name or a surname alone is known to be ours."""

import re

_GIVEN = (
    """Ab Ad Al Am An Ar Bel Bran Cal Cor Dar Del Ed El Em Ev Fal Fen Gal Hel Id Il Jor Kel Lor Mer
    Nor Od Per Ros Tam Ys""".split(),
    """adw amv anw avr azm edw elv emr enw esv idw ilv imr odw olv omr orv ulv umr usv ydr ylv ymr
    yrv""".split(),
    "ael aith eda ek elle eon eth ian iel ine ith oa ond ora uin yn".split(),
)
_SURNAME = (
    """Ash Bar Black Brack Cald Carr Dun Ev Fair Fen Gar Hal Hart Haw Kin Lang Lock Mar Mel North
    Oak Pem Rad Red Rook Sel Stan Thorn Wak West Whit Wyn""".split(),
    """aber adel amel aven eber edel emel even iber idel imel iven ober odel omel oven uber udel
    umel uven yber ydel ymel yven""".split(),
    "bourne bury by combe croft dale den field ford gate ham hurst ley more ridge worth".split(),
)


def _pattern(parts: tuple[list[str], ...]) -> str:
    start, middle, end = (f"(?:{'|'.join(choices)})" for choices in parts)
    return f"{start}{middle}{{1,2}}{end}"


_SHORTEST = min(sum(min(map(len, choices)) for choices in parts) for parts in (_GIVEN, _SURNAME))
_HAS_ROOM = f"(?=[a-z]{{{_SHORTEST}}})"  # spares most words a try of each choice

FULL_NAME = re.compile(rf"\b{_HAS_ROOM}{_pattern(_GIVEN)}[ .]{_pattern(_SURNAME)}\b", re.IGNORECASE)
# An alias puts the given name, or its initial, straight before the surname.
WORD = re.compile(
    rf"(?<![a-z]){_HAS_ROOM}"
    rf"(?:{_pattern(_GIVEN)}|(?:{_pattern(_GIVEN)}|[a-z])?{_pattern(_SURNAME)})(?![a-z])",
    re.IGNORECASE,
)


def invented_word(noise: bytes, *, is_given: bool, is_long: bool) -> str:
    """From four bytes. Long ones keep people distinct once the others grow scarce."""
    starts, middles, ends = _GIVEN if is_given else _SURNAME
    middle = middles[noise[1] % len(middles)] + middles[noise[3] % len(middles)] * is_long
    return starts[noise[0] % len(starts)] + middle + ends[noise[2] % len(ends)]
