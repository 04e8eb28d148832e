"""What goes when a page turns private or excluded: all that it brought, and nothing else."""

from collections.abc import Callable
from pathlib import PurePosixPath

from mindcairn.cli.formats.files import Json
from mindcairn.cli.vault.documents import Contents
from mindcairn.cli.vault.manifest import Manifest
from mindcairn.cli.vault.matching import Match
from mindcairn.cli.vault.plan import Plan
from mindcairn.cli.vault.space_state import SpaceState, assertion, entity_line, is_decided, is_live
from mindcairn.domain.names import fold


def hide_gone_pages(
    manifest: Manifest, pages: list[Match], contents: Contents, excludes: Callable[[str], bool]
) -> None:
    """A page with no file is hidden if a pattern names it, or if its text is a hidden page's."""
    hidden = [page for page in pages if page.is_hidden]
    texts = [*contents.hidden.values(), *(text for page in hidden for text in page.versions)]
    public = ["", *(document.text for document in contents.documents.values())]
    private = set(map(manifest.hash_text, texts)) - set(map(manifest.hash_text, public))
    for page in pages:
        if page.path is None:
            is_named = page.last_path is not None and excludes(page.last_path)
            page.is_hidden = is_named or page.tracked.text in private


def warnings(manifest: Manifest, pages: list[Match], contents: Contents) -> list[str]:
    """A page that was moved and rewritten at once cannot be told from one that was deleted."""
    paired = {page.path for page in pages}
    unknown = {path.rpartition("/")[2]: path for path in contents.hidden if path not in paired}
    by_name = {manifest.hash(name): path for name, path in unknown.items()}
    return [
        f"{page.last_path} is gone, and the hidden {by_name[page.tracked.file_name]} has its name "
        f"but not its text. Its history stays. To erase it, pass --exclude '/{page.last_path}'."
        for page in pages
        if page.path is None and not page.is_hidden and page.records.is_live
        if page.tracked.file_name in by_name
    ]


def plan_erasure(
    plan: Plan,
    manifest: Manifest,
    space_state: SpaceState,
    pages: list[Match],
    is_wanted: Callable[[Json], bool],
) -> list[Json]:
    """Gives the facts that go, with their revisions and the others that say the same."""
    hidden = [page for page in pages if page.is_hidden]
    if not hidden:
        return []
    entities = (space_state.entity(name) for page in hidden for name in page.tracked.names)
    names = {each["iri"] for each in entities if each} - _names_in_use(space_state, pages)
    # Links name a page by its file. A title that differs from that reached them from the page.
    paths = (space_state.path_of(note) or "" for page in hidden for note in page.records.notes)
    stems = {fold(PurePosixPath(path).stem) for path in (*paths, *(p.path or "" for p in hidden))}
    titles = {iri for iri in names if fold(space_state.entities[iri].get("name", "")) not in stems}
    facts = []
    for page in pages:
        if page.is_hidden:
            facts += [f for f in page.records.facts if not _is_shared(space_state, f, is_wanted)]
            plan.erase_notes += [note["id"] for note in page.records.notes]
        else:
            facts += [f for f in page.records.facts if _borrows_title(page, f, titles)]
    going: dict[str, Json] = {}
    while facts:
        for fact in space_state.facts(space_state.claim(facts.pop())):
            if fact["id"] not in going:
                going[fact["id"]] = fact
                changes = fact["changes"]
                facts += [each["successor"] for each in changes if "successor" in each]
    plan.erase_facts = list(going)
    # A page that was only unified into an entity, or is its alias, does not take it along.
    own = {name for page in hidden for name in page.tracked.names}
    plan.erase_entities = sorted(
        iri
        for iri in names
        if manifest.hash(iri) in own and space_state.facts_at[iri] <= going.keys()
    )
    return list(going.values())


def _is_shared(space_state: SpaceState, fact: Json, is_wanted: Callable[[Json], bool]) -> bool:
    """Whether erasing it would take what is not the hidden page's and no file can bring again."""
    same = space_state.facts(space_state.claim(fact))
    if any(space_state.path_of(each) is None and "supersedes" not in each for each in same):
        return True
    is_edited = any(is_decided(each) or (is_live(each) and each["changes"][1:]) for each in same)
    return is_edited and is_wanted(fact)


def _names_in_use(space_state: SpaceState, pages: list[Match]) -> set[str]:
    documents = [page.document for page in pages if page.document]
    nodes = [entity_line(each.entity).node for each in documents if each.entity]
    nodes += [node for each in documents for fact in each.facts for node in assertion(fact).nodes]
    return {space_state.names(node.iri)[0] for node in nodes}


def _borrows_title(page: Match, fact: Json, hidden_names: set[str]) -> bool:
    """Whether a link spells a hidden page's title, which its own page never did."""
    if fact["o"].get("iri") not in hidden_names or not page.document:
        return False
    properties = (note["metadata"].get("properties", "") for note in page.records.notes)
    own = (*page.versions, *properties, page.document.about.get("properties", ""))
    return not any(fold(fact["o"].get("name", "")) in fold(text) for text in own)
