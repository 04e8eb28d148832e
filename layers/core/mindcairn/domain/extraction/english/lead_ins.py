"""The words before a sentence's first comma, which may take back all that follows them."""

from mindcairn.domain.extraction.english.names import is_proper
from mindcairn.domain.extraction.english.tokens import Tokens, before, keys, without_leading


def is_unknown_lead_in(clause: Tokens, sentence: Tokens) -> bool:
    """Whether a clause opens the sentence up to a comma, and is not known to be harmless.

    There is no end to the ways of saying "legend has it", so it is the harmless that are listed.
    """
    sentence = without_leading(sentence, "openers")
    lead_in = before(sentence, {","})
    clause = without_leading(clause, "openers")
    if not clause or len(lead_in) == len(sentence) or list(clause) != list(lead_in):
        return False
    return not _sets_scene(lead_in)


def _sets_scene(lead_in: Tokens) -> bool:
    if lead_in[0].is_in("circumstances") or lead_in[-1].is_in("sections") or lead_in[-1].date:
        return True
    is_placed = any(is_proper(token) or token.is_in("systems") for token in lead_in[1:])
    return lead_in[0].is_in("settings") and is_placed and "'s" not in keys(lead_in)
