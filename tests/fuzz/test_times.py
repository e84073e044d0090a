"""Whole columns of times, in which each is read in the light of the others."""

from datetime import UTC, date, datetime, timedelta
from itertools import accumulate
from zoneinfo import ZoneInfo

from hypothesis import example, given
from hypothesis import strategies as st

from oz_jupyter.analysis.importers.times import NO_DATE, Times
from oz_jupyter.features.imports.feature import Options
from tests.fuzz.inputs import WORDS, fuzz, outcome, spliced, texts

gaps = st.lists(st.sampled_from([0, 1, 59, 600, 1800]), min_size=1, max_size=6)
FORMS = ["2024-03-31 14:05:09", "31/03/2024 2:05 pm", "14:05:09", "1711893909", "45382.5", "Mar 31 2024 14:05 GMT+2"]


def read(column, **options):
    times, found = Times(column, Options(**options)), []
    for text in column:
        found.append(times.read(text, next(filter(None, reversed(found)), None)))
    return found


@fuzz(60)
@given(st.integers(22 * 3600, 24 * 3600 - 1), gaps, st.sampled_from(["%H:%M:%S", "%I:%M:%S %p", "[%H:%M:%S]"]))
@example(24 * 3600 - 1, [1, 0], "%H:%M:%S")
def test_a_clock_keeps_its_gaps_through_midnight(start, gaps, form):
    moments = [NO_DATE + timedelta(seconds=each) for each in accumulate([start, *gaps])]
    assert read([each.strftime(form) for each in moments]) == moments


@fuzz(40)
@given(
    st.integers(-3600, -1),
    gaps,
    st.sampled_from([datetime(2024, 3, 31, 1, tzinfo=UTC), datetime(2024, 10, 27, 1, tzinfo=UTC)]),
)
def test_local_times_keep_their_gaps_when_the_clocks_change(start, gaps, change):
    moments = [change + timedelta(seconds=each) for each in accumulate([start, *gaps])]
    column = [f"{each.astimezone(ZoneInfo('Europe/Berlin')):%Y-%m-%d %H:%M:%S}" for each in moments]
    assert read(column, timezone="Europe/Berlin") == moments


@fuzz(60)
@given(
    st.lists(st.dates(date(1971, 1, 1), date(2025, 1, 1)), min_size=1, max_size=3),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y"]),
)
def test_the_order_of_day_and_month_is_never_guessed(days, form):
    found = outcome(read, [each.strftime(form) for each in days])
    if any(each.day > 12 for each in days) or all(each.day == each.month for each in days):
        assert [each.date() for each in found] == days
    else:
        assert found is None


@fuzz(100)
@given(
    st.lists(
        st.sampled_from(FORMS).flatmap(lambda valid: spliced(valid, texts(*"09:+-., ٣", "9" * 400, most=2))), max_size=3
    ),
    st.sampled_from([None, "Europe/Berlin", "Europe"]) | st.sampled_from(WORDS),
)
def test_a_damaged_column_or_zone_is_refused_in_words_or_gives_times_in_utc(column, zone):
    for time in outcome(lambda: read(column, timezone=zone)) or ():
        assert time is None or (time.tzinfo is UTC and 1970 <= time.year < 2200)
