"""Arguments and replies of `undo` and `scan`."""

from typing import NotRequired

from typing_extensions import TypedDict

from mindcairn.shapes.arguments import Mutation
from mindcairn.shapes.mutations import MutationReply
from mindcairn.shapes.notes import RecordId


class UndoArguments(Mutation):
    episode: RecordId
    dry_run: bool = False


class EffectView(TypedDict):
    kind: str
    effect: str
    id: NotRequired[str]
    text: NotRequired[str]
    notRestored: NotRequired[list[str]]


class UndoReply(MutationReply, total=False):
    dryRun: bool
    episodes: list[str]
    """One for each transaction. `episode` is the last."""
    changes: list[EffectView]
