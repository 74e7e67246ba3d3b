from email.utils import mktime_tz, parsedate_tz
from random import Random
from time import gmtime, strftime

import pytest

from protocol.dates import parse_date
from protocol.kernel import padded


def parse(text):
    return parse_date(padded(text.encode()), 0, len(text))


@pytest.mark.parametrize(
    "layout",
    [
        "%a, %d %b %Y %H:%M:%S",
        "%a, %d %b %y %H:%M:%S",
        "%a, %-d %b %Y %H:%M",
        "%a,  %-d %b %Y %-H:%M:%S",
        "%d %b %Y %H:%M:%S",
        "%A, %d %b %Y %H:%M:%S",
        "%a, %d %B %Y %H:%M:%S",
    ],
)
def test_dates_agree_with_the_standard_library(layout):
    random = Random(layout)
    for _ in range(500):
        zone = random.choice(["GMT", "UTC", "UT", "EST", "PDT", "+0100", "-0800", "+0545", "+0000 (UTC)", "-0000", ""])
        text = f"{strftime(layout, gmtime(random.randrange(789_000_000, 2_400_000_000)))} {zone}"
        assert parse(text) == parse(text.upper()) == mktime_tz(parsedate_tz(text)), text


@pytest.mark.parametrize("text", ["mercredi, 23 jul 2014 20:01:02 CEST", "Wednesday, 23-Jul-14 18:01:02"])
def test_spellings_that_the_standard_library_lacks(text):
    assert parse(text) == 1406138462


@pytest.mark.parametrize(
    "text",
    ["", "?", "2014-07-23T20:01:02Z", "32 Jul 2014 20:01", "3 Jux 2014 20:01", "3 Jul 2014 24:01", "3 Jul 2014",
     "3 Jul 2014 20:", f"3 Jul {'9' * 30} 20:01"],
)  # fmt: skip
def test_what_is_no_date_gives_zero(text):
    assert parse(text) == 0
