"""What the wording of a sentence says about it, whatever its subject. Mostly for English."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)


_FIRST_PERSON = _any_of(
    "i|im|ive|me|my|mine|myself|we|our",
    "ich|mein[a-z]{0,2}|wir|je|j(?=['’])|mon|mes|nous|yo|mis?|soy|tengo|eu|meu|minha|я|мо[йяеи]",
)
_ONESELF = _any_of("i|im|ive|my|mine|myself")
_FIRST_PERSON_UNSPACED = re.compile("[我私僕]")
_CHANGE = _any_of(
    "now|nowadays|these days|recently|no longer|any ?more|instead|actually|after all",
    "changed|updated|revised|corrected|replaced|renamed|switched|moved|relocated|upgraded?",
    "increased|decreased|raised|lowered|reduced|improved|extended|shortened|doubled|halved",
    "rescheduled?|postponed|delayed|cancell?ed|called off|(?:is|are) off",
    "quit|stopped|started|starting|joined|left|resigned|retired|graduated|promoted|sold",
    "gave up|given up|broke up|split up|divorced|got (?:married|engaged|a new)|passed away|died",
    "laid off|i (?:got|was) fired|gave birth|(?:baby|s?he) was born|back to (?:eat|drink|smok)ing",
    "lost (?:my|our) (?:job|wife|husband|partner|m[ou]m|mother|dad|father|baby|dog|cat)",
    "(?:my|our|the) new",
)
_CORRECTION = re.compile(
    r"\W*(?:(?:correction|update|edit|erratum)\s*[:,—–-]"
    r"|(?:actually|sorry|oops|no,? wait|wait,? no|scratch that|make that|i meant|i was wrong)\b)",
    re.IGNORECASE,
)
_CONJUNCTION = re.compile(r"\w,? (?:and|but) |;", re.IGNORECASE)
_ADDITION = _any_of(
    "also|too|as well|another|second|in addition|call me|go by",
    "during (?:the )?(?:week|term)|(?:on|at) (?:the )?week(?:day|end)s",
    "(?:part|half)(?: of)? the (?:week|year|time)",
    "(?:work|office|home|business|personal|backup|other|side|weekend|part-time) "
    "(?:phone|mobile|number|e-?mail|address|car|job)",
)
_RESTRICTION = _any_of("at|in|on|with|when|while|during|before|after|unless|except|if")
_ABOUT_THE_PAST = _any_of(
    "used to|use to|before|previous(?:ly)?|original(?:ly)?|former(?:ly)?|earlier|initial(?:ly)?",
    "at first|old|back (?:in|then)",
)
_ABOUT_THE_ASSISTANT = _any_of(
    "(?:did|have|had|has) (?:you|the (?:assistant|agent))",
    "(?:you|assistant|agent)(?:['’]ve)? (?:[a-z]+ly |had |have |just )?"
    "(?:said|told|gave|wrote|sent|made|(?!need)[a-z]{3,}ed)",
    "(?:your|the assistant['’]s) (?:[a-z]+ )?"
    "(?:advice|recommendation|suggestion|answer|explanation|proposal|idea|tip)s?",
)
_JUDGEMENT = _any_of("^(?:is|are|am|do|does|can|will)", "could|would|should|might|likely")
_PLEASANTRY = _any_of(
    "see you(?: later| soon| tomorrow)?|talk (?:to you )?(?:later|soon)|take care",
    "have an? [a-z]+ (?:day|one|evening|night|weekend)|for (?:your|the|all the) help",
    "thanks?|thx|cheers|please|sorry|welcome|hi|hello|hey|bye|goodbye|good (?:morning|night)",
    "ok|okay|yes|yeah|yep|no|nope|sure|right|alright|fine|got it|sounds|go on|continue|lol|haha",
    "good|great|cool|nice|perfect|awesome|a lot|much|how are you|appreciate it|done",
    "noted|understood",
)


def is_first_person(text: str) -> bool:
    return bool(_FIRST_PERSON.search(text) or _FIRST_PERSON_UNSPACED.search(text))


def is_about_oneself(text: str) -> bool:
    """Not about "us", and not just "tell me"."""
    return bool(_ONESELF.search(text)) or "about me" in text.lower()


def is_compound(sentence: str) -> bool:
    return bool(_CONJUNCTION.search(sentence))


def asks(text: str) -> bool:
    return any(mark in text for mark in "?？؟")


def tells_of_change(text: str) -> bool:
    return bool(_CHANGE.search(text)) or is_correction(text)


def is_correction(text: str) -> bool:
    """Whether it begins by saying that it is one."""
    return bool(_CORRECTION.match(text))


def tells_of_addition(text: str) -> bool:
    return bool(_ADDITION.search(text))


def restricts(words_after: str) -> bool:
    """As "at home" does in "I don't speak German at home"."""
    return bool(_RESTRICTION.search(re.split(r"[,;.]| at all", words_after)[0]))


def asks_about_the_past(text: str) -> bool:
    return bool(_ABOUT_THE_PAST.search(text))


def asks_about_the_assistant(text: str) -> bool:
    return bool(_ABOUT_THE_ASSISTANT.search(text))


def asks_for_a_judgement(text: str) -> bool:
    return bool(_JUDGEMENT.search(text))


def without_pleasantries(text: str) -> str:
    return _PLEASANTRY.sub(" ", text)
