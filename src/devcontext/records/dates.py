"""Dates as people type them. One that could mean two days is refused rather than guessed."""

import re
import time
from datetime import UTC, datetime

DAY = 86_400

_MONTHS = "january february march april may june july august september october november december"
_CLOCK = r"(?i)[ ,T]+(?:at )?(\d{1,2}):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)? ?(?:z|utc|gmt)?([+-]\d\d:?\d\d)?$"
_WEEKDAY = r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
_LONGEST = 100
_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(int(seconds), UTC).isoformat().replace("+00:00", "Z")


def now() -> str:
    return iso(time.time())


def seconds_of(text: str) -> int:
    """Seconds since 1970. A date without a zone is UTC. Raises ValueError with the cause."""
    text = " ".join(text.strip("\"'“”‘’").split())
    if len(text) > _LONGEST:
        raise ValueError(f"{text[:_LONGEST]!r}… is not a date")
    if text.isascii() and text.isdigit() and len(text) in (10, 13):
        return int(text[:10])
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _typed(text)
    if not 1970 <= moment.year < 9999:
        raise ValueError(f"{text!r} is out of range")
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def bound(text: str, *, end_of_day: bool) -> int:
    """One end of a date range: a date, `today`, `yesterday` or an age such as `7d`. A bare day is included whole."""
    word = text.strip().lower()
    if age := re.fullmatch(r"(\d{1,4}) ?([dwmy])[a-z]*(?: ago)?", word):
        return int(time.time()) - int(age[1]) * _DAYS_IN[age[2]] * DAY
    if word in ("today", "yesterday"):
        text = iso(time.time() - DAY * (word == "yesterday"))[:10]
    seconds = seconds_of(text)
    return seconds + DAY - 1 if end_of_day and ":" not in text and seconds % DAY == 0 else seconds


def _typed(text: str) -> datetime:
    clock = re.search(_CLOCK, text)
    day_part = re.sub(_WEEKDAY, "", text[: clock.start()] if clock else text)
    year, month, day = _day(re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b| of\b", "", day_part)), text)
    hour, minute, second, half, zone = clock.groups("") if clock else ("0", "00", "", "", "")
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    try:
        return datetime.fromisoformat(f"{year}-{month:02}-{day:02}T{hours:02}:{minute}:{second or '00'}{zone}")
    except ValueError:
        raise ValueError(f"{text!r} is not a real date") from None


def _day(parts: list[str], text: str) -> tuple[int, int, int]:
    numbers = [int(part) for part in parts if part.isdecimal()]
    words = [part.lower() for part in parts if len(part) >= 3]
    named = [at for at, month in enumerate(_MONTHS.split(), 1) if any(map(month.startswith, words))]
    if len(parts) == 3 and len(numbers) == 2 and named and max(numbers) > 999:
        return max(numbers), named[0], min(numbers)
    if len(parts) == len(numbers) == 3:
        first, second, third = numbers
        if first > 999:
            return first, second, third
        if third > 999:
            if first != second and max(first, second) <= 12:
                raise ValueError(f"{text!r} could be day/month or month/day")
            return third, min(first, second), max(first, second)
    raise ValueError(f"{text!r} is not a date")
