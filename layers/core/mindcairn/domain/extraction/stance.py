"""Whether the writer vouches for a sentence, or only asks, supposes or passes it on."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

import regex

from mindcairn.domain.extraction.lexicon import any_of, word_list
from mindcairn.domain.patterns import on_first_use


def _pattern(name: str) -> regex.Pattern[str]:
    # Lower case or a capital at the start, so that a name like "Acme Dream" is not a cue.
    english = word_list("en", name)
    capitalized = frozenset(phrase.capitalize() for phrase in english)
    mid_sentence = frozenset(regex.sub(r"\bi\b", "I", phrase) for phrase in english) | english
    return on_first_use(
        rf"(?<![\w@./-])(?:{any_of(mid_sentence)}|(?<!\w ){any_of(capitalized)})(?![\w-]|\.\w)"
        rf"|{any_of(word_list('zh', name))}"
    )


_DOUBT = _pattern("doubts")
_IDIOM = _pattern("idioms")
_CONDITION = on_first_use(
    r"""(?ix) ^\W*+ (?:when|once|as[ ]soon[ ]as) [ ] [^,]++ , [ ] \w++ (?:[ ]will|'ll|[ ]would|'d)\b
    | ^\W*+ in [ ] (?:an?|another|some|that) [ ] (?!nutshell|word)
    | ^\W*+ (?:assume|say|picture|imagine|consider) \b"""
)
# A source named beside the statement: "..., Bo swears", "据孙浩讲，...".
_ATTRIBUTION = on_first_use(
    r"""(?x) , [ ] (?: (?:\p{Lu}\w++|s?he|they) [ ] [a-z]+(?:s|ed) | I(?:'m|'d)? [ ] [a-z]++ ) \W*+$
    | (?:^|[，,]) (?:根?据|听) [^，,]{1,12}+ [，,] | (?<!我|来|实|话)(?:讲|称|提到|透露)[，：,:]"""
)
_PRETENCE = _pattern("pretences")
_RETRACTION = _pattern("retractions")
# A sentence that turns on the one before it: "Or does she?", "That's what Bo says."
_SECOND_THOUGHT = on_first_use(
    r"""(?ix) \W*+ (?: or [ ] | at[ ]least[ ](?:that|so|according) | not \W*+$
    | (?:that|this)(?:['’]s|[ ]is|[ ]was) [ ] (?:\S++[ ]){1,4}
      (?:rumou?r|guess|gossip|says?|said|told|heard|thinks?|claims?) \b
    | (?:is(?:n['’]t)?[ ](?:that|this|it)[ ])? (?:still[ ])? (?:right|true|correct) \?
    | 对[吗吧] | 是[吗吧] | 真的吗 )"""
)
# A turn that is tagged as a machine's, or says that it is one.
_MACHINE = on_first_use(
    rf"""(?ix) ^[(\[<] {any_of(word_list("en", "machine_labels"))} [)\]>]
    | \b (?:as|am|I['’]m) [ ] (?:just[ ])? (?:your|an?) [ ] (?:\w++[ ])??
      (?: AI | chatbot | language[ ]model | (?<=AI[ ]|your[ ]) (?:assistant|model) )
      (?=[,.]|[ ](?:and|I|so|made|trained|created)\b)
    | (?:作为|我是)(?:一[个名]|[你您]的)? (?:AI|人工智能|智能|语言) (?:助手|语言模型|模型|[，,])"""
)
_QUESTION = on_first_use(
    rf"""(?ix) [?？][^\w?？]*+$ | , [ ] (?:right|correct|no|eh|huh|yes|yeah) \W*+$
    | , [ ] (?:am|is|are|was|do|does|did|has|have|can|could)(?:n['’]?t)? [ ]
      (?:s?he|it|they|that|we|you|i|anyone|someone) \b
    | \b (?:or[ ]not?|true[ ]or[ ]false) \W*+$ | ^\W*+ true[ ]or[ ]false
    | ^\W*+ (?:has|had|was|were|would|(?:is|are|does|did)n['’]?t) [ ]
      (?:(?-i:\p{{Lu}})|(?:i|we|you)\b)
    | ^\W*+ (?:who|what|why|how|where|which|do(?!\W?not|n)|does|did|is|are|am|can|could|should) [ ]
    | [吗嗎呢么][^\w吗嗎呢么]*+$ | (\p{{Han}})不\1 | {any_of(word_list("zh", "questions"))}"""
)


def asserted(sentences: Sequence[str]) -> Iterator[str]:
    """The sentences of a paragraph that the writer states as true."""
    for sentence, following in zip_longest(sentences, sentences[1:], fillvalue=""):
        if _PRETENCE.search(sentence) or _MACHINE.search(sentence):
            return  # "Imagine this." governs the rest of the paragraph
        is_taken_back = _RETRACTION.search(following) or _SECOND_THOUGHT.match(following)
        if not (is_question(sentence) or is_doubtful(sentence) or is_taken_back):
            yield sentence


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence))


def is_doubtful(sentence: str) -> bool:
    sentence = sentence.replace("’", "'")
    cues = _DOUBT, _IDIOM, _CONDITION, _ATTRIBUTION, _PRETENCE, _RETRACTION
    return any(cue.search(sentence) for cue in cues)


def frames_what_follows(title: str) -> bool:
    """Whether a title makes all that is under it doubtful: "Rumours", "Suppose that:"."""
    name = regex.sub(r" \w$", "", title.casefold().strip("*_:： "))  # "Option B" is an option
    is_frame = name in word_list("en", "doubtful_titles") | word_list("zh", "doubtful_titles")
    return is_frame or (title.endswith((":", "：")) and is_doubtful(title))
