"""Which part of a series a name speaks of."""

import re
from typing import NamedTuple

MOST_NUMBERS = 100  # A longer run is no list of episodes.

_NUMBERED = re.compile(
    r"""(?=[st\d])\b(?:
        s(?P<season>\d{1,4})[ .x-]?ep?(?P<episode>\d{1,4})
            (?:(?:[ .+&-]?(?:s\d{1,4})?e|-(?=\d{1,3}\b(?!\.\d\b|[ .]?bit)))(?P<last>\d{1,4}))*(?:v\d|[a-d])?
      | (?P<season_x>\d{1,2})x(?!26[45]\b)(?P<episode_x>\d{2,3})(?:(?:-|-\d{1,2}x|x)(?!26[45])(?P<last_x>\d\d))*
      | (?:s(?<!26[45]-s)(?=\d\d|\d[ .]?(?:-\ \d|d\d|\d{3,4}p|complete))
          |(?:season|seizoen|staffel|saison|temporada|stagione|series)[ .]?)
            (?P<pack>\d{1,2})(?:-s?(?P<last_pack>\d{1,2}))?(?:[ .]?(?:d|disc|dvd)\d\d?)?
            (?:(?:\ -\ (?=\d\d)|[ .,-]+(?:episode|ep|folge|aflevering|afl)[ .]*)
                (?!(?:19|20)\d\d)(?P<of_pack>\d{1,4})(?:v\d)?)?
    )\b""",
    re.X,
)
_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", "0[1-9]|1[012]", r"[012]\d|3[01]"
_DAILY = re.compile(rf"(?=[0-3])\b(?:({_YEAR})([ .-]?)({_MONTH})\2({_DAY})|({_DAY})[.-]({_MONTH})[.-]({_YEAR}))\b")
_RUN = rf"(?!{_YEAR}\b)(\d{{2,4}})(?:[-~]e?(\d{{2,4}}))?(?:v\d)?\b"
# A number after a dash belongs to the title if words and another such number follow.
_ABSOLUTE = re.compile(rf"(?:[ .]-[ .](?!\d+ \w.* - \d)|\b(?:e|(?:ep|episode|folge)[ .]*)){_RUN}(?!-|\.\d\b)")
_FANSUBBED = re.compile(rf"\[[^\]]+\]\W*\w.*?[ .(\[-](?<!\b[hx].){_RUN}[)\]]?[ .]?[(\[](?!{_YEAR}\b)")


class Episodes(NamedTuple):
    """A pack has seasons but no numbers, anime has numbers but no season, and a daily show's season is the year."""

    seasons: range = range(0)
    numbers: range = range(0)
    day: int | None = None  # Month and day, as in 307.


NO_EPISODES = Episodes()


def numbered(text: str) -> Episodes | None:
    """`s01e02e03`, `1x02`, `s01-s03` or `season 1`, in text of lower case without underscores."""
    found = _NUMBERED.search(text)
    if not found:
        return None
    if not found["season"]:  # What came first may be part of the title, or the pack that the episode is from.
        found = next((later for later in _NUMBERED.finditer(text, found.end()) if later["season"]), found)
    season, episode = found["season"] or found["season_x"] or found["pack"], found["episode"] or found["episode_x"]
    numbers = _run(episode or found["of_pack"], found["last"] or found["last_x"])
    return Episodes(_run(season, found["last_pack"]), numbers)


def daily(text: str) -> Episodes | None:
    found = _DAILY.search(text)
    if not found:
        return None
    year, month, day = found.group(1, 3, 4) if found[1] else found.group(7, 6, 5)
    return Episodes(_run(year, None), day=int(month + day))


def absolute(text: str) -> Episodes | None:
    """Tracks and chapters are numbered alike, so this is only for what is known to be video."""
    found = _ABSOLUTE.search(text) or _FANSUBBED.match(text)
    return Episodes(numbers=_run(found[1], found[2])) if found else None


def _run(first: str | None, last: str | None) -> range:
    if first is None:
        return range(0)
    start, end = int(first), int(last or first)
    return range(start, (end if start < end < start + MOST_NUMBERS else start) + 1)
