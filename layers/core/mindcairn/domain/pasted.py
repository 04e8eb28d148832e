"""Which parts of a message are the speaker's own words, and which are pasted, quoted or acted."""

from collections.abc import Callable, Iterator

import regex

from mindcairn.domain.patterns import on_first_use

Span = tuple[int, int]

_LONGEST_CUE = 300

_BLOCK = on_first_use(
    r"""(?msx)
      ^[ \t]*+ (?<fence>`{3,}+(?![^\n`]*+`)|~{3,}+) .*? (?:^[ \t]*+\g<fence>[`~]*+|\Z)
    | (?<fence>```|"{3}|'{3}) .*? (?:\g<fence>|\Z)
    | <(?<tag>blockquote|quote|text|email|message|document|article|draft)> .*? (?:</\g<tag>>|\Z)
    | ^[ \t]*+ > [^\n]*+
    | (?<!\w)"(?<quoted>[^"]*+)" | “(?<quoted>[^“”]*+)” | „(?<quoted>[^„“”]*+)[“”]
    | «(?<quoted>[^«»]*+)» | 「(?<quoted>[^「」]*+)」
    | (?<![\w.,!?])['‘](?<quoted>\w(?:[^'‘’\n]|(?<=\w)['’](?=\w))*+)['’]
    """
)
# A quotation is speech if it has an "I" or is a sentence. A name or a title is neither.
_SPEECH = on_first_use(r"\b(?:I(?:['’]\w++)?|[Mm]y|[Ww]e|[Oo]ur) \p{Ll}|我|\s\S++\s\S*[.!?]$|。")
_SENTENCE = on_first_use(r"(?=\S)(?:[^\n.!?:。！？：]|[.!?:](?=\w|//))*+[.!?:。！？：]*+")
_HEADING = on_first_use(r"(?m)^#{1,6}+(?= )")
_HEADING_ABOVE = on_first_use(r"(?mr)^#{1,6}(?= )")

_TEXT = r"""(?: e-?mail | mail | message | text | letter | note | post | tweet | comment | reply
    | review | essay | story | poem | article | paragraph | sentence | passage | excerpt | draft
    | bio(?:graphy)? | cv | r[eé]sum[eé] | profile | speech | script | lyric | quote | transcript
    | document | statement | application | intro(?:duction)? | dm | sms | homework | grammar
    | spelling | typo | wording | translation | chapter | monologue | caption | listing )s?\b"""
_ASKING = r"""(?: ^\W*+ | ,[ ] | \b(?:please|pls|kindly|and|then|now|just|you|u|you[ ]to|mind
    | help(?:[ ]me)?(?:[ ]to)?) [ ] )"""
_REWORD = r"""(?: proof-?[ ]?read | translat | re-?writ | rephras | reword | paraphras | summari[sz]
    | copy-?edit | spell-?check | transcrib | tl;?dr )(?:e|ing)?\b"""
_WORK_ON = r"""(?: edit | fix | check | correct | improve | polish | shorten | simplify | condense
    | revise | review | critique | grade | rate | format | analy[sz]e | classify | explain | read
    | continue | finish | expand | make | turn | put | convert | clean | tidy | answer | reply
    | respond | look | extract | say | think[ ](?:of|about) | feedback[ ]on )(?:ing)?\b"""
_THIS = r"(?: this | these | the[ ](?:following|above|below) )\b"
_SAYS = r"(?: wrote | writes | sent | said | says | texted | e-?mailed | posted | replied | reads )"

# Each of these hands over the text that comes next, on the same line or not.
_HANDS_OVER = on_first_use(
    rf"""(?ix) {_ASKING} {_REWORD} .*? (?: \b{_THIS} | \b(?:below|above)\b | :$ )
    | {_ASKING} {_WORK_ON} .*? \b (?: {_THIS} [ ] (?:\S++[ ]){{0,2}} {_TEXT}
        | {_TEXT} [ ] (?:below|above|(?:in|of)[ ]{_THIS}) | {_TEXT} .*:$ )
    | \b (?:here|below|this|following|attached) (?:['’]s|[ ]is|[ ]are) [ ] (?:
        (?:\S++[ ]){{1,3}} {_TEXT} (?: [ ](?:from|by|that|I|we|my|she|he|they)\b | \W*+$ )
        | what [ ] (?!I\b|we\b) (?:\S++[ ]){{1,3}} {_SAYS}\b )
    | \b (?: got | received | found | copied | past(?:ed|ing) | forward(?:ed|ing) | sent(?:[ ]\w++)?
        | wrote | (?:text|e-?mail)ed[ ]me ) [ ] {_THIS}
        (?: [ ](?:\S++[ ])?{_TEXT} | [ ](?:from|online)\b | \W*+$ )
    | \b how [ ] (?:(?:do|would|can|should)[ ](?:you|I)|to) [ ] (?:say|write|phrase) [ ] {_THIS}
    | \b (?:is|are|does|do) [ ] {_THIS} [ ] (?: (?:\S++[ ])? {_TEXT} [ ] (?:sound[ ])?
        (?:correct|right|ok(?:ay)?|natural) | grammatical | good[ ]english )
    | ^\W*+ (?:(?:please|can|could|you)[ ])*+ (?:fix|check|correct) [ ] (?:my|the) [ ]
        (?:grammar|spelling|english) (?:,?[ ]please)? \W*+$
    | (?<!\b(?:I|we)[ ]) \b {_SAYS} (?:[ ](?:me|us|back))? :$
    | ^\W*+ (?:begin[ ])? (?:forwarded|original) [ ] message
    | (?:帮我|帮忙|请|麻烦|把|^) .{{0,20}}? (?:翻译|润色|改写|校对|总结)
        .{{0,20}}? (?:这|下面|以下|[:：]$)
    | (?:这|下面|以下)是 .{{0,20}}? (?:邮件|消息|短信|来信|文章|帖子)
    """
)
# These do only if they end their line: "Can you check this? I have a nut allergy."
_INTRODUCES = on_first_use(
    rf"""(?ix) {_ASKING} {_REWORD}
    | {_ASKING} {_WORK_ON} [ ] (?:(?:up|at|over|to)[ ])? (?: (?:\S++[ ]){{1,3}} {_TEXT}
        | {_THIS} (?: \W*+$ | [ ](?:for|to|into|in|up|so|more|less|sound|please|\w+er)\b ) )
    | ^\W*+ (?:an?[ ])? {_TEXT} [ ] (?:from|by) [ ] (?!me\b) .*:$
    """
)
_ACTING = on_first_use(
    rf"""(?ix) (?: {_ASKING} | \blet['’]?s[ ](?:do[ ]a[ ])? )
        (?: role[- ]?play(?!ing) | pretend | (?:stay|speak|answer|reply)[ ]in[ ]character ) \b
    | \b you(?:['’]re|[ ]are|['’]ll[ ]be|[ ]will[ ]be|[ ]play) [ ] (?:an?|the|my) [ ] [^,]*? ,?
        [ ] (?:and[ ])? I(?:['’]m|[ ]am|['’]ll[ ]be|[ ]will[ ]be|[ ]play) [ ] (?:an?|the|your) \b
    | {_ASKING} (?:write|draft) \b .*? \b (?: as[ ]if | in[ ]the[ ]voice[ ]of
        | (?:perspective|point[ ]of[ ]view)[ ]of | on[ ]behalf[ ]of
        | for [ ] (?:my|an?|the|this) [ ] (?:\S++[ ])?? (?:character|protagonist|villain) \W*+$ )
    | (?:来|玩|进行)(?:一?[个下场])?角色扮演 | 假装[我你]
    """
)
# Someone's own bio is about them, whatever they want done to it.
_ABOUT_ONESELF = on_first_use(
    r"(?i)\bmy (?:own )?(?:bio|cv|r[eé]sum[eé]|profile|intro(?:duction)?|cover letter)\b"
)
_POINTS_UP = on_first_use(r"(?i)\babove\b|上面|以上")
_POINTS = on_first_use(r"(?i)\b(?:this|these)\b|这")
_LINE_END = on_first_use(r"[^\S\n]*+(?:\n|\Z)")
_SPACE = on_first_use(r"\s*+")


def own_words(text: str) -> list[Span]:
    """The spans that the speaker says for themselves, in order, without the space around them.

    Left out are fenced blocks, quoted speech, and text that is handed over ("Translate this:",
    "Here is an email I got.") or acted ("Let's role-play."). The request itself is their own.
    """
    quoted = list(_BLOCK.finditer(text))
    apart = [m.span() for m in quoted if m["quoted"] is None or _SPEECH.search(m["quoted"])]
    handed = [(a, b) for a, b in _handed_over(text, [m.span() for m in quoted]) if a < b]
    spans = (_trimmed(text, span) for span in _between(sorted([*apart, *handed]), len(text)))
    return [(start, end) for start, end in spans if start < end]


def own_quotes(text: str) -> Callable[[str], bool]:
    """A test of whether a quotation from the text begins in the speaker's own words."""
    spans = own_words(text)
    if spans == [_trimmed(text, (0, len(text)))]:
        return lambda _: True
    return lambda quote: any(text.find(quote, a, b + len(quote) - 1) >= 0 for a, b in spans)


def _handed_over(text: str, blocks: list[Span]) -> Iterator[Span]:
    """Text that has no marks of its own, so that only a sentence beside it says what it is."""
    block_starts = {start for start, _ in blocks}
    settled = 0
    for start, end in _between(blocks, len(text)):
        first = _skip_space(text, start)
        for sentence in _SENTENCE.finditer(text, start, end):
            if sentence.start() < settled or not _is_cue(text, sentence):
                continue
            following = _skip_space(text, sentence.end())
            if following in block_starts and not _ACTING.search(sentence[0]):
                continue
            is_last = following == len(text)
            if _POINTS_UP.search(sentence[0]) or (is_last and _POINTS.search(sentence[0])):
                if first < sentence.start():  # Otherwise the block above is meant.
                    yield settled, max(settled, text.rfind("\n", settled, sentence.start()))
                settled = sentence.end()
            else:
                settled = _section_end(text, sentence.start())
                yield sentence.end(), settled


def _is_cue(text: str, sentence: regex.Match[str]) -> bool:
    words = sentence[0].strip()
    if not 0 < len(words) <= _LONGEST_CUE or _ABOUT_ONESELF.search(words):
        return False
    ends_line = words.endswith((":", "：")) or _LINE_END.match(text, sentence.end())
    cues = (_HANDS_OVER, _ACTING, _INTRODUCES) if ends_line else (_HANDS_OVER, _ACTING)
    return any(cue.search(words) for cue in cues)


def _section_end(text: str, at: int) -> int:
    """The end of the text or, in a document, of the section that holds `at`."""
    above = _HEADING_ABOVE.search(text, 0, at)
    depth = len(above[0]) if above else 0
    below = (heading for heading in _HEADING.finditer(text, at + 1) if len(heading[0]) <= depth)
    return next((heading.start() for heading in below), len(text))


def _between(spans: list[Span], length: int) -> Iterator[Span]:
    """The gaps that sorted spans leave. They may overlap."""
    at = 0
    for start, end in [*spans, (length, length)]:
        if at < start:
            yield at, start
        at = max(at, end)


def _skip_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _trimmed(text: str, span: Span) -> Span:
    start, end = span
    return _skip_space(text, start), start + len(text[start:end].rstrip())
