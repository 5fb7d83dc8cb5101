"""Dates as Excel's serial numbers."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from xlregress.host import date_epoch

_ERA_OFFSETS = {"令和": 2018, "r": 2018, "平成": 1988, "h": 1988, "昭和": 1925, "s": 1925}
_ERA = re.compile(rf"({'|'.join(_ERA_OFFSETS)}) ?(\d\d?|元)(?=年|[./]\d\d?[./]\d)")
_TIME = re.compile(r"(?:^|[ t])(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)?(z|utc|jst|[+-]\d\d:?\d\d)?$")
_WEEKDAY = re.compile(r" ?\([月火水木金土日]\)|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_QUARTER = re.compile(r"(?P<year>\d{4})[ -]?q(?P<quarter>[1-4])|q(?P<quarter_first>[1-4])[ -](?P<year_last>\d{4})")
_ORDERS = ("ymd", "mdy", "dmy")
# The shape of a date, with its separators turned into "/" -> the strptime format under each order of the fields.
_FORMATS = {
    re.compile(r"\d{4}/\d\d?/\d\d?"): dict.fromkeys(_ORDERS, "%Y/%m/%d"),
    re.compile(r"\d{4}/\d\d?"): dict.fromkeys(_ORDERS, "%Y/%m"),
    re.compile(r"\d\d?/\d\d?/\d{4}"): {"mdy": "%m/%d/%Y", "dmy": "%d/%m/%Y"},
    re.compile(r"\d\d?/\d\d?/\d\d?"): {"ymd": "%y/%m/%d", "mdy": "%m/%d/%y", "dmy": "%d/%m/%y"},
    re.compile(r"\d\d?/\d{4}"): dict.fromkeys(_ORDERS, "%m/%Y"),
    re.compile(r"\d\d?/[a-z]{3}/\d{4}"): dict.fromkeys(_ORDERS, "%d/%b/%Y"),
    re.compile(r"\d\d?/[a-z]{3}/\d\d"): dict.fromkeys(_ORDERS, "%d/%b/%y"),
    re.compile(r"[a-z]{3}/\d\d?/\d{4}"): dict.fromkeys(_ORDERS, "%b/%d/%Y"),
    re.compile(r"[a-z]{3}/\d{4}"): dict.fromkeys(_ORDERS, "%b/%Y"),
    re.compile(r"\d{4}/[a-z]{3}"): dict.fromkeys(_ORDERS, "%Y/%b"),
    re.compile(r"[a-z]{3}/\d\d"): dict.fromkeys(_ORDERS, "%b/%y"),
}
_LONG_MONTH = re.compile(r"(?<=jan|feb)r?uary|(?<=mar)ch|(?<=apr)il|(?<=jun)e|(?<=jul)y|(?<=aug)ust|(?<=sep)t(ember)?"
                         r"|(?<=oct)ober|(?<=nov|dec)ember")  # fmt: skip
# Kept as a number, October 2020 is 10.202.
_DOTTED_MONTH = re.compile(r"(0?[1-9]|1[0-2])\.(19\d{0,2}|20\d{0,2}|2)")
_TWO_DIGIT_YEARS, _DOUBTFUL_YEARS = range(1950, 2050), range(2030, 2050)
_SHORT_YEAR_HINT = re.compile(r"^(\d\d?|[a-z]+)[-/., 年]")
_MOST_AROUND = 30  # Cells of a column that are titles, its header and gaps.


def serial(moment: date | time | timedelta) -> float:
    """The number that Excel keeps for a date, a time or a duration."""
    if isinstance(moment, time):
        moment = datetime.combine(date_epoch(), moment)
    if isinstance(moment, date):
        start = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
        moment = start.replace(tzinfo=None) - date_epoch()
    return moment / timedelta(days=1)


def date_readings(text: str) -> dict[str, float]:
    """The serial that folded text stands for under each order of day, month and year that allows it."""
    if len(text) > 40:
        return {}
    hours = 0.0
    if clock := _TIME.search(text):
        hour = int(clock[1]) % 12 + 12 * (clock[4] == "pm") if clock[4] else int(clock[1])
        hours = hour + int(clock[2]) / 60 + float(clock[3] or 0) / 3600
        text = text[: clock.start()]
        if not text:
            return dict.fromkeys(_ORDERS, hours / 24)
    fields = _with_slashes(text)
    formats = next((formats for shape, formats in _FORMATS.items() if shape.fullmatch(fields)), {})
    if re.fullmatch(r"\d\d?\. ?\d\d?\. ?\d+", text):  # Nobody who writes points puts the month first.
        formats = {order: layout for order, layout in formats.items() if order != "mdy"}
    days = {}
    for layout in set(formats.values()):
        with suppress(ValueError):
            day = datetime.strptime(fields, layout)
            is_last_century = "%y" in layout and day.year >= _TWO_DIGIT_YEARS.stop
            days[layout] = serial(day.replace(year=day.year - 100 * is_last_century)) + hours / 24
    return {order: days[layout] for order, layout in formats.items() if layout in days}


def has_short_year(text: str) -> bool:
    """Whether folded text has the shape of a date with a year of two digits."""
    if len(text) > 40 or not _SHORT_YEAR_HINT.search(text):
        return False
    fields = _with_slashes(_TIME.sub("", text))
    return any(shape.fullmatch(fields) and "%y" in formats["dmy"] for shape, formats in _FORMATS.items())


def settled_years(dates: dict[str, float]) -> dict[str, float]:
    """The serials of a column's dates that have years of two digits, where they change. NaN where they are in doubt.

    Excel puts 30 to 49 in either century, as Windows is set. They go with the column's other years: of the hundred
    years in a ring, the dates leave one long stretch empty, and start after it.
    """
    if _are_days(list(dates)):
        return dict.fromkeys(dates, math.nan)
    moments = {text: date_epoch() + timedelta(days) for text, days in dates.items()}
    doubtful = [text for text, moment in moments.items() if moment.year in _DOUBTFUL_YEARS]
    if not doubtful:
        return {}
    years = sorted({moment.year for moment in moments.values()})
    *others, (longest, start) = sorted((b - a, b) for a, b in pairwise([years[-1] - 100, *years]))
    is_clear = len(doubtful) < len(dates) and longest > 2 * others[-1][0]
    if not is_clear or years[0] < start < _DOUBTFUL_YEARS.start:
        return dict.fromkeys(doubtful, math.nan)
    earlier = {text: moment for text, moment in moments.items() if moment.year >= start > years[0]}
    return {text: serial(moment.replace(year=moment.year - 100)) for text, moment in earlier.items()}


def _are_days(texts: Sequence[str]) -> bool:
    """Whether texts such as Jan-05 go day by day through some months, where Excel's would go month by month."""
    parts = [re.fullmatch(r"([a-z]{3})/([0-2]\d|3[01])", _with_slashes(text)) for text in texts]
    months = [part[1] for part in parts if part]
    changes = sum(a != b for a, b in pairwise(months))
    return len(months) == len(texts) and 0 < 2 * changes < len(months)


def coded_periods(column: Iterable[str]) -> dict[str, str]:
    """If a column holds fiscal years such as 2009-10, or e-Stat's months such as 2024000101, each as 2009 or 2024-01."""
    periods, others = {}, 0
    for text in column:
        if (parts := re.fullmatch(r"(\d{4})[-/–](\d\d)", text)) and int(parts[2]) == (int(parts[1]) + 1) % 100:
            periods[text] = parts[1]
        elif parts := re.fullmatch(r"((?:19|20)\d\d)00(0[1-9]|1[0-2])(0[1-9]|1[0-2])", text):
            periods[text] = f"{parts[1]}-{parts[2]}"
        elif (others := others + 1) > _MOST_AROUND or re.fullmatch(r"[\d./-]+", text):
            return {}
    return periods if len(periods) > 2 else {}


def dotted_months(column: Iterable[str], are_likely: bool = False) -> dict[str, str]:
    """If a column holds months such as 01.2024, each as 2024-01. They look like numbers, so the whole column decides.

    A leading zero tells. Without one, the months must follow one another, and pass the turn of a year unless months
    `are_likely` here.
    """
    months: dict[str, tuple[int, int]] = {}
    matches = numbers = 0
    for count, text in enumerate(column, 1):
        if parts := _DOTTED_MONTH.fullmatch(text.strip()):
            months[text] = int(parts[2].ljust(4, "0")), int(parts[1])
            matches += 1
        elif count > 2 * matches + _MOST_AROUND:
            return {}
        else:
            numbers += bool(re.fullmatch(r" *-?[\d.,]+ *", text))
    in_full = [text.strip() for text in months if len(text.strip().partition(".")[2]) == 4]
    if not any(text.startswith("0") for text in in_full):
        gaps = [12 * (b[0] - a[0]) + b[1] - a[1] for a, b in pairwise(sorted(set(months.values())))]
        follow = len(gaps) > 1 and 4 * sum(gap <= 6 for gap in gaps) >= 3 * len(gaps)
        if not (in_full and follow and (are_likely or len({year for year, _ in months.values()}) > 1)):
            return {}
    return {text: f"{year}-{month:02}" for text, (year, month) in months.items() if matches > numbers}


def _with_slashes(text: str) -> str:
    if quarter := _QUARTER.fullmatch(text):
        month = 3 * int(quarter["quarter"] or quarter["quarter_first"]) - 2
        return f"{quarter['year'] or quarter['year_last']}/{month}"
    if era := _ERA.match(text):
        text = f"{_ERA_OFFSETS[era[1]] + int(era[2].replace('元', '1'))}{text[era.end() :]}"
    text = _WEEKDAY.sub("", text)
    if re.search("[a-z]", text):
        return re.sub(r"[-/., ]+", "/", _LONG_MONTH.sub("", text))
    return re.sub(r" ?[-/.年月日] ?", "/", text).removesuffix("/")
