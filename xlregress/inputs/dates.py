"""Dates as Excel's serial numbers."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from xlregress.host import date_epoch

_ERA_OFFSETS = {"令和": 2018, "r": 2018, "平成": 1988, "h": 1988, "昭和": 1925, "s": 1925}
_ERA = re.compile(rf"({'|'.join(_ERA_OFFSETS)}) ?(\d\d?|元)(?=年|[./]\d\d?[./]\d)")
_TIME = re.compile(r"(?:^|[ t])(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)?(z|utc|jst|[+-]\d\d:?\d\d)?$")
_WEEKDAY = re.compile(r" ?\([月火水木金土日]\)|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_QUARTER = re.compile(r"(?P<year>\d{4})[ -]?q(?P<quarter>[1-4])|q(?P<quarter_first>[1-4])[ -](?P<year_last>\d{4})")
_WEEK = re.compile(r"(\d{4})[- ]?(?:w|kw|wk|week) ?(\d\d?)|(\d{4})年第?(\d\d?)週")
_ISO_DAY = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)")
RECENT_SERIALS = 18_264, 73_051  # 1950 to 2100.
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
FIRST_SHORT_YEAR = 1950  # Of the hundred that two digits stand for, until the column says otherwise.
_SHORT_YEAR_HINT = re.compile(r"^(\d\d?|[a-z]+)[-/., 年]")


def serial(moment: date | time | timedelta) -> float:
    """The number that Excel keeps for a date, a time or a duration."""
    if isinstance(moment, time):
        moment = datetime.combine(date_epoch(), moment)
    if isinstance(moment, date):
        start = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
        moment = start.replace(tzinfo=None) - date_epoch()
    return moment / timedelta(days=1)


def day_offset() -> int:
    """From a serial of the workbook's date system to one of the 1900 system."""
    return (date_epoch() - datetime(1899, 12, 30)).days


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
    with suppress(ValueError):
        if day_of := _ISO_DAY.fullmatch(text):  # The commonest form, and strptime is slow.
            return dict.fromkeys(_ORDERS, serial(datetime(*map(int, day_of.groups()))) + hours / 24)  # type: ignore[arg-type]
        if week := _WEEK.fullmatch(text):
            year, number = map(int, filter(None, week.groups()))
            return dict.fromkeys(_ORDERS, serial(date.fromisocalendar(year, number, 1)))
    fields = _with_slashes(text)
    formats = next((formats for shape, formats in _FORMATS.items() if shape.fullmatch(fields)), {})
    if re.fullmatch(r"\d\d?\. ?\d\d?\. ?\d+", text):  # Nobody who writes points puts the month first.
        formats = {order: layout for order, layout in formats.items() if order != "mdy"}
    days = {}
    for layout in set(formats.values()):
        with suppress(ValueError):
            day = datetime.strptime(fields, layout)
            is_last_century = "%y" in layout and day.year >= FIRST_SHORT_YEAR + 100
            days[layout] = serial(day.replace(year=day.year - 100 * is_last_century)) + hours / 24
    return {order: days[layout] for order, layout in formats.items() if layout in days}


def utc_offset(text: str) -> float:
    """In days, of the time in folded text."""
    zone = re.search(r":\d\d(?:\.\d+)? ?([+-])(\d\d):?(\d\d)$", text)
    return float(f"{zone[1]}1") * (int(zone[2]) + int(zone[3]) / 60) / 24 if zone else 0.0


def has_short_year(text: str) -> bool:
    """Whether folded text has the shape of a date with a year of two digits."""
    if len(text) > 40 or not _SHORT_YEAR_HINT.search(text):
        return False
    fields = _with_slashes(_TIME.sub("", text))
    return any(shape.fullmatch(fields) and "%y" in formats["dmy"] for shape, formats in _FORMATS.items())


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
