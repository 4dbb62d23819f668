"""Which characters of a corpus no font has, and which font would have them."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import regex
from fontTools import unicodedata as ucd

from wordshape.glyphs.fonts import Renderer

_UNSEEN = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\s]")
_EMOJI = regex.compile(r"\p{Extended_Pictographic}")
_CJK = {"Hani": "SC", "Hira": "JP", "Kana": "JP", "Hang": "KR", "Bopo": "TC"}
_GENERAL = {"Latn": "", "Grek": "", "Cyrl": "", "Zinh": "", "Zyyy": " Symbols2", "Nkoo": " NKo"}


@dataclass(frozen=True)
class Gap:
    script: str
    characters: str
    """The commonest first."""
    occurrences: int
    font: str | None
    package: str | None
    """On Debian and Ubuntu."""

    def __str__(self) -> str:
        package = f" (Debian: {self.package})" if self.package else ""
        advice = (
            f"Install {self.font}{package}, and name it." if self.font else "They need your own."
        )
        shown = " ".join(self.characters[:20]) + " …" * (len(self.characters) > 20)
        return f"{len(self.characters):,} {self.script} character(s): {shown}. {advice}"


def is_visible(character: str) -> bool:
    return not _UNSEEN.match(character)


def gaps(counts: Mapping[str, int], renderer: Renderer) -> list[Gap]:
    """The largest first."""
    groups = defaultdict(list)
    for character in sorted(counts, key=lambda character: -counts[character]):
        if is_visible(character) and not renderer.font_for(character):
            groups[_remedy(character)].append(character)
    found = [
        Gap(script, "".join(some), sum(counts[c] for c in some), font, package)
        for (script, font, package), some in groups.items()
    ]
    return sorted(found, key=lambda gap: -gap.occurrences)


def _remedy(character: str) -> tuple[str, str | None, str | None]:
    code = ucd.script(character)
    name = ucd.script_name(code)
    if code == "Zzzz":
        return "private or unassigned", None, None
    if _EMOJI.match(character):
        return "emoji", "Symbola", "fonts-symbola"
    if code in _CJK or (code == "Zyyy" and unicodedata.east_asian_width(character) in "WFH"):
        return name, f"Noto Sans CJK {_CJK.get(code, 'JP')}", "fonts-noto-cjk"
    family = "Serif" if code == "Tibt" else "Sans"
    return name, f"Noto {family}{_GENERAL.get(code, f' {name}')}", "fonts-noto-core"
