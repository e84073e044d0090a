"""Reads a column of times as people write them, and refuses one that could be read in two ways."""

import re
import zoneinfo
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import UNKNOWN_TIME
from oz_jupyter.features.imports.feature import Options

NO_DATE = datetime(1971, 1, 1, tzinfo=UTC)
"""What a time with no date is counted from."""
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_CLOCK = re.compile(r"\[?(\d{1,3}):(\d\d)(?::(\d\d))?([.,]\d+)?\s*(?:([ap])\.?m\.?)?\]?", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)\b(.*)")
_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-][\d:]+)(?: \([^()]*\))?", re.IGNORECASE)
_SINCE_1970 = 1e8
"""A larger number of seconds is a date, and a smaller one a time since the start."""
_DAYS = (32_874, 54_789)
"""1990 to 2050, as a spreadsheet counts."""
_OPTIONS = {
    "dmy": 'dates="dmy" if the day comes first, or dates="mdy" if the month does',
    "hm": 'dates="hm" if that is hours and minutes, or dates="ms" if it is minutes and seconds',
}


class Times:
    """Reads the times of one column, in the format that the whole column shows."""

    def __init__(self, column: Sequence[str], options: Options) -> None:
        """One date with a number over 12 settles the order for all of them."""
        self._dates = options.dates
        self._zone = _zone(options.timezone)
        pairs = [(int(found[1]), int(found[2])) for cell in column if (found := _DAY_AND_MONTH.match(cell))]
        numbers = [float(cell.replace(",", ".")) for cell in column if _NUMBER.fullmatch(cell)]
        fractions = len(set(numbers)) > 1 and any(number % 1 for number in numbers)
        self._serial = fractions and _DAYS[0] < min(numbers) and max(numbers) < min(_DAYS[1], min(numbers) + 1000)
        orders = {order for pair in pairs for order, day in zip(("dmy", "mdy"), pair, strict=True) if day > 12}
        self._day_first = self._dates == "dmy" if self._dates in ("dmy", "mdy") else None
        if self._day_first is None and orders:
            self._day_first = "dmy" in orders

    def read(self, text: str, latest: datetime | None) -> datetime | None:
        """Return a cell's time. `latest`, the session's last, shows when a clock passed midnight or was set back."""
        if not text:
            return None
        try:
            time = self._number(text) or self._clock(text, latest) or self._dated(text, latest)
        except (ValueError, ArithmeticError, OSError):
            time = None
        if time is None or not 1970 <= time.year < 2200:
            raise OzError(f"{text[:40]!r} is not a time. Write it like 2024-03-31 14:05:09, or as seconds.")
        return time

    def _number(self, text: str) -> datetime | None:
        if not _NUMBER.fullmatch(text):
            return None
        seconds = float(text.replace(",", "."))
        if self._serial and self._dates not in ("hm", "ms"):
            raise OzError(
                f"{text} may be a spreadsheet's number for a date. Format the column as dates and save it again, "
                'or pass dates="ms" if these are seconds.'
            )
        if seconds < _SINCE_1970:
            return NO_DATE + timedelta(seconds=seconds)
        return datetime.fromtimestamp(seconds / 1000 if seconds > _SINCE_1970 * 1000 else seconds, UTC)

    def _clock(self, text: str, latest: datetime | None) -> datetime | None:
        if not (found := _CLOCK.fullmatch(text)):
            return None
        first, second, third, fraction, half = found.groups()
        if not (third or half or fraction or self._dates in ("hm", "ms")):
            raise OzError(f"{text} could be read in two ways. Pass {_OPTIONS['hm']}.")
        in_minutes = not third and not half and (fraction or self._dates == "ms")
        hours, minutes, seconds = (
            (0, int(first), int(second)) if in_minutes else (int(first), int(second), int(third or 0))
        )
        if seconds > 59 or (minutes > 59 and not in_minutes):
            return None
        hours = hours % 12 + 12 * (half.lower() == "p") if half else hours
        time = NO_DATE + timedelta(hours=hours, minutes=minutes, seconds=seconds + float(f"0.{(fraction or '.0')[1:]}"))
        return time + timedelta(days=1) if latest and timedelta(hours=12) < latest - time <= timedelta(days=1) else time

    def _dated(self, text: str, latest: datetime | None) -> datetime | None:
        from dateutil import parser

        if found := _DAY_AND_MONTH.match(text):
            if self._day_first is None and int(found[1]) != int(found[2]):
                raise OzError(f"The date in {text} could be read in two ways. Pass {_OPTIONS['dmy']}.")
            day, month = (found[1], found[2]) if self._day_first else (found[2], found[1])
            year = int(found[3]) + (0 if len(found[3]) == 4 else 1900 if int(found[3]) >= 70 else 2000)
            if len(found[3]) == 2 and year > datetime.now(UTC).year and self._dates not in ("dmy", "mdy"):
                raise OzError(f"{text} would be in {year}, so its year may come first. Write years with four digits.")
            text = f"{year}-{int(month):02}-{int(day):02}{found[4]}"
        # The parser would take a month of 13 for a day, and fill in a missing year.
        if re.match(r"\d{4}[/.-](1[3-9]|[2-9]\d)", text) or not re.search(r"\d{4}", text):
            return None
        # It would also read GMT+2 as POSIX does, two hours behind.
        text = _OFFSET.sub(r" \1", text)
        time = parser.parse(text, default=UNKNOWN_TIME.replace(tzinfo=None), tzinfos=_named_zone)
        if time.tzinfo:
            return time.astimezone(UTC)
        first, again = (time.replace(tzinfo=self._zone, fold=fold).astimezone(UTC) for fold in (0, 1))
        return again if latest and first < latest <= again else first


def _zone(name: str | None) -> tzinfo:
    try:
        return zoneinfo.ZoneInfo(name) if name else UTC
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise OzError(f'{name!r} is not a time zone. Write one like "Europe/Berlin".') from None


def _named_zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise OzError(f'The zone {name} means several things. Remove it, and pass one like timezone="Europe/Berlin".')
    return offset
