"""Date phrases in English and Chinese, resolved against when they were written.

Weeks begin on Monday. A phrase with no one meaning ("last summer", "03/04/2024") has no period.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

import regex
from dateutil.relativedelta import relativedelta

from mindcairn.domain.patterns import on_first_use

Period = tuple[date, date]
"""The first day, and the day after the last."""
Tense = Literal["past", "future"]
Edge = Literal["start", "end"]


@dataclass(frozen=True)
class DatePhrase:
    """A date in a sentence, with its preposition: "since March" marks a start."""

    text: str
    start: int
    end: int
    edge: Edge | None


def resolve(phrase: str, occurred_at: datetime, tense: Tense | None = None) -> Period | None:
    """The days that a phrase names. "Friday" is the nearest one, unless a tense says which."""
    phrase = " ".join(phrase.split()).strip(".,。，")
    today = occurred_at.date()
    try:
        if span := _RANGE.fullmatch(phrase):
            return _resolve_range(span["first"], span["last"], today, tense)
        if not (match := _PHRASE.fullmatch(phrase)):
            return None
        implied: Tense | None = "past" if match["since"] else "future" if match["until"] else None
        return _resolve_date(match["date"], today, tense or implied)
    except (ValueError, OverflowError):  # 30 February, or a year beyond the calendar
        return None


def find(sentence: str) -> list[DatePhrase]:
    """The date phrases of a sentence, in order."""
    return [
        DatePhrase(match[0], *match.span(), _edge(match))
        for match in _IN_SENTENCE.finditer(sentence)
        if not _NEEDS_PREPOSITION.fullmatch(match[0])
    ]


def _edge(match: regex.Match[str]) -> Edge | None:
    return "start" if match["since"] or match["onward"] else "end" if match["until"] else None


def _resolve_range(first: str, last: str, today: date, tense: Tense | None) -> Period | None:
    if regex.search(r"\d{4}", last):  # "from March to May 2021": the year is shared
        closing = _resolve_date(last, today, tense)
        opening = closing and _resolve_date(first, closing[0], "past")
    else:
        opening = _resolve_date(first, today, tense)
        anchor = opening[0] if opening and _NEEDS_PREPOSITION.fullmatch(last) else today
        closing = _resolve_date(last, anchor, "future" if anchor != today else tense)
    return (opening[0], closing[1]) if opening and closing and opening[0] < closing[1] else None


def _resolve_date(text: str, today: date, tense: Tense | None) -> Period | None:
    for pattern, reader in _READERS:
        if match := pattern.fullmatch(text.lower()):
            parts = {name: part for name, part in match.groupdict().items() if part}
            periods = reader(parts, today)
            return _choose(periods, today, tense) if periods else None
    return None


def _choose(periods: list[Period], today: date, tense: Tense | None) -> Period:
    """The nearest of the periods that a phrase could mean, on the side that the tense allows."""
    if tense == "past":
        periods = [period for period in periods if period[0] <= today] or periods
    elif tense == "future":
        periods = [period for period in periods if period[1] > today] or periods
    return min(periods, key=lambda period: max(period[0] - today, today - period[1] + _DAY))


_DAY = timedelta(days=1)
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_COUNTS = "one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {
    **{name: at for at, name in enumerate(_COUNTS.split(), 1)},
    **{name[:3]: at for at, name in enumerate(_MONTHS.split(), 1)},
    **{name[:3]: at for at, name in enumerate(_WEEKDAYS.split(), 1)},
    **{name: at for at, name in enumerate("零一二三四五六七八九")},
    "a": 1,
    "an": 1,
    "a couple of": 2,
    "两": 2,
    "日": 7,
    "天": 7,
}
_NAMED_DAYS = {
    -3: "大前天",
    -2: "the day before yesterday|day before yesterday|前天",
    -1: "yesterday|last night|昨天|昨日|昨晚",
    0: "today|tonight|this morning|this afternoon|this evening|今天|今日|今晚|今早",
    1: "tomorrow|明天|明日|明晚|明早",
    2: "the day after tomorrow|day after tomorrow|后天",
    3: "大后天",
}
_DAY_OFFSETS = {name: days for days, names in _NAMED_DAYS.items() for name in names.split("|")}
_STEPS = {"last": -1, "this past": -1, "this": 0, "next": 1, "上上": -2, "上": -1, "本": 0, "这": 0}
_STEPS |= {"下": 1, "下下": 2, "前": -2, "去": -1, "今": 0, "明": 1, "后": 2}
_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "周末": "weekend"}
_UNITS |= {"月": "month", "季度": "quarter", "年": "year"}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}

_Parts = dict[str, str]


def _number(text: str) -> int:
    if text.isdecimal():
        return int(text)
    if "十" in text:
        tens, _, ones = text.partition("十")
        return _number(tens or "一") * 10 + _number(ones or "零")
    number = _NUMBERS.get(text, _NUMBERS.get(text[:3]))
    if number is None:
        raise ValueError(text)
    return number


def _unit(unit: str, today: date, steps: int = 0) -> Period:
    """The calendar day, week, month and so on that lies `steps` from today's."""
    unit = _UNITS.get(unit, unit)
    if months := _MONTHS_IN.get(unit):
        first = date(today.year, today.month - (today.month - 1) % months, 1)
        first += relativedelta(months=months * steps)
        return first, first + relativedelta(months=months)
    if unit == "day":
        return today + steps * _DAY, today + (steps + 1) * _DAY
    monday = today + (7 * steps - today.weekday()) * _DAY
    return monday + (5 if unit == "weekend" else 0) * _DAY, monday + 7 * _DAY


def _named_day(parts: _Parts, today: date) -> list[Period]:
    return [_unit("day", today, _DAY_OFFSETS[parts["name"]])]


def _stepped_unit(parts: _Parts, today: date) -> list[Period]:
    return [_unit(parts["unit"], today, _STEPS[parts["step"]])]


def _counted_units(parts: _Parts, today: date) -> list[Period]:
    count = _number(parts["count"])
    return [_unit(parts["unit"], today, -count if "ago" in parts else count)]


def _weekday(parts: _Parts, today: date) -> list[Period]:
    day = today + (_number(parts["weekday"]) - today.isoweekday()) * _DAY
    if "week" in parts:
        return [_unit("day", day, 7 * _STEPS[parts["week"]])]
    return _stepped([_unit("day", day, days) for days in (-7, 0, 7)], parts, today)


def _calendar(parts: _Parts, today: date) -> list[Period]:
    """A date of which the day, the month or the year may be missing."""
    if "month_step" in parts:
        first, _ = _unit("month", today, _STEPS[parts["month_step"]])
        return [_unit("day", first.replace(day=_number(parts["day"])))]
    if "year" in parts:
        years = [int(parts["year"])]
    elif "year_step" in parts:
        years = [today.year + _STEPS[parts["year_step"]]]
    else:
        years = list(range(today.year - 4, today.year + 5))  # far enough for 29 February
    unit = next((unit for unit in ("day", "month", "quarter") if unit in parts), "year")
    month = _number(parts.get("month", "1"))
    if unit == "quarter":
        month = 3 * _number(parts["quarter"])
    offset = (_number(parts.get("day", "1")) - 1) * _DAY
    days = [date(year, month, 1) + offset for year in years]
    return _stepped([_unit(unit, day) for day in days if day.month == month], parts, today)


def _stepped(periods: list[Period], parts: _Parts, today: date) -> list[Period]:
    """Keeps those wholly before today for "last", and wholly after it for "next"."""
    step = _STEPS[parts.get("step", "this")]
    if step < 0:
        return [period for period in periods if period[1] <= today]
    return [period for period in periods if step == 0 or period[0] > today]


def _slashed(parts: _Parts, today: date) -> list[Period]:
    month, day = sorted((int(parts["one"]), int(parts["other"])))
    is_certain = day > 12 or day == month
    return [_unit("day", date(int(parts["year"]), month, day))] if is_certain else []


_MONTH = rf"(?<month>{_MONTHS.replace(' ', '|')}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec))"
_WEEKDAY = rf"(?<weekday>{_WEEKDAYS.replace(' ', '|')})"
_YEAR = r"(?<year>(?:19|20)\d\d)"
_DAY_OF_MONTH = r"(?<day>\d\d?)(?:st|nd|rd|th)?"
_STEP = r"(?<step>last|this past|this|next)"
_OF_YEAR = rf"(?:,? (?:of )?(?:{_YEAR}|(?<year_step>last|this|next) year))"
_COUNT = rf"(?<count>\d{{1,3}}|a couple of|an?|{_COUNTS.replace(' ', '|')})"
_COUNTED = rf"{_COUNT} (?<unit>day|week|month|year)s?"
_PART_OF_DAY = r"(?: (?:morning|afternoon|evening|night)|早上|上午|中午|下午|晚上)?"
_HAN_NUMBER = r"\d{1,3}|[一二两三四五六七八九十]{1,3}"
_HAN_STEP = r"上上|下下|[上本这下]"
_HAN_YEAR = rf"(?:{_YEAR} ?|(?<year_step>[前去今明后]))年"
_HAN_DAY = rf" ?(?<day>{_HAN_NUMBER}) ?[日号]"

# Longer forms come before the forms that they begin with.
_FORMS: list[tuple[str, Callable[[_Parts, date], list[Period]]]] = [
    (r"(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)(?:t[\d:.+z-]{5,24})?", _calendar),
    (rf"(?<one>\d\d?)[/.](?<other>\d\d?)[/.]{_YEAR}", _slashed),
    (rf"{_YEAR}-(?<month>\d\d)", _calendar),
    (rf"(?:{_WEEKDAY},? )?{_MONTH}\.? (?:the )?{_DAY_OF_MONTH}{_OF_YEAR}?", _calendar),
    (rf"(?:{_WEEKDAY},? )?(?:the )?{_DAY_OF_MONTH} (?:of )?{_MONTH}{_OF_YEAR}?", _calendar),
    (rf"(?:{_STEP} )?{_MONTH}{_OF_YEAR}?", _calendar),
    (rf"q(?<quarter>[1-4]){_OF_YEAR}?", _calendar),
    (rf"(?:{_HAN_YEAR})? ?(?<month>{_HAN_NUMBER}) ?月份?(?:{_HAN_DAY})?", _calendar),
    (rf"(?<month_step>{_HAN_STEP})个?月{_HAN_DAY}", _calendar),
    (rf"{_HAN_YEAR}|{_YEAR}", _calendar),
    (rf"(?<name>{'|'.join(_DAY_OFFSETS)}){_PART_OF_DAY}", _named_day),
    (rf"{_WEEKDAY} (?<week>last|this|next) week", _weekday),
    (rf"(?:{_STEP} )?{_WEEKDAY}{_PART_OF_DAY}", _weekday),
    (
        rf"(?:(?<week>{_HAN_STEP})个?)?(?:周|星期|礼拜)(?<weekday>[一二三四五六日天])(?!起|直)"
        + _PART_OF_DAY,
        _weekday,
    ),
    (rf"{_STEP} (?<unit>weekend|week|month|quarter|year)", _stepped_unit),
    (rf"(?<step>{_HAN_STEP})个?(?<unit>周末|周|星期|礼拜|月|季度)", _stepped_unit),
    (rf"{_COUNTED} (?:(?<ago>ago)|from now)|in {_COUNTED}", _counted_units),
    (
        rf"(?<count>{_HAN_NUMBER}) ?个?(?<unit>天|周|星期|礼拜|月|年)[以之]?(?:(?<ago>前)|后)",
        _counted_units,
    ),
]
_READERS = [(on_first_use(form), reader) for form, reader in _FORMS]

_DATE = "|".join(regex.sub(r"\(\?<\w+>", "(?:", form) for form, _ in _FORMS)
_RANGE_FORM = rf"(?:from |between |从)(?<first>{_DATE})(?: to | until | and |到|至)(?<last>{_DATE})"
_PHRASE_FORM = (
    r"(?:(?<since>since |自从)|(?<onward>as of |starting (?:on |in |from )?|from |从)"
    r"|(?<until>(?:until|till|through|by|before|due) (?:(?:the )?end of )?|直到|截至)"
    r"|(?:back )?in |on |during |earlier |(?:about|around) |[在于])?"
    rf"(?<date>{_DATE})"
    r"(?:(?<since>以来)|(?<onward>起|开始)|(?<until>[之以]?前|为止))?"
)
_RANGE = on_first_use(_RANGE_FORM, regex.I)
_PHRASE = on_first_use(_PHRASE_FORM, regex.I)
# Not part of a word, a version, a possessive ("today's build") or a habit ("every Friday").
_IN_SENTENCE = on_first_use(
    rf"(?<![a-z\d/_.每-]|every |each |the (?=last|next))(?:{_RANGE_FORM}|{_PHRASE_FORM})"
    r"(?![a-z\d/_的-]|['’]s|[.:]\d)",
    regex.I,
)
# Alone, these are as likely to be a name or a number.
_NEEDS_PREPOSITION = on_first_use(rf"{_MONTH}|{_WEEKDAY}|{_YEAR}|q\d", regex.I)
