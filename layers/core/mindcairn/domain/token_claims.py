"""From an OAuth token's claims to a tenant and grants. A claim's value is only ever a name."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, Self

from mindcairn.domain.access import SPACE_ID, SPACE_PATTERN, TENANT_ID, Author, Principal, Role
from mindcairn.domain.errors import Forbidden
from mindcairn.domain.hashing import Hasher

Claims = Mapping[str, Any]

_PLACEHOLDER = re.compile(r"{([^{}\s]+)}")
_MOST_EXPANSIONS = 1000


@dataclass(frozen=True, slots=True)
class Template:
    """`team-{groups}:*` has the head `team-`, the claim `groups`, and after it the tail `:*`."""

    head: str
    claims: tuple[str, ...]
    tails: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, shape: re.Pattern[str]) -> Self:
        head, *rest = _PLACEHOLDER.split(text)
        template = cls(head, tuple(rest[::2]), tuple(rest[1::2]))
        if not shape.fullmatch(_PLACEHOLDER.sub("x", text)):
            raise ValueError(f"{text!r} would not give a valid id")
        if "" in template.tails[:-1] or "*" in template.tails:
            raise ValueError(f"{text!r} needs a separator, such as :, after its claim")
        return template

    def expand(self, claims: Claims, among: Collection["Template"] = ()) -> Iterator[str]:
        """One id for each value of a list, without those that could pass for someone else's."""
        rivals = {each for each in among if each.claims and each != self}
        siblings = [each for each in rivals if each.head == self.head]
        taken = tuple(each.head for each in rivals if len(each.head) > len(self.head))
        choices = [
            filter(self._barred(place, siblings).isdisjoint, _values(claims, name))
            for place, name in enumerate(self.claims)
        ]
        for values in islice(product(*choices), _MOST_EXPANSIONS):
            filled = self.head + "".join(map(str.__add__, values, self.tails))
            if not (self.claims and filled.startswith(taken)):
                yield filled

    def _barred(self, place: int, siblings: list["Template"]) -> set[str]:
        """A value may not hold what marks its end, unless the end of the id marks it anyway."""
        tails = [each.tails[place] for each in (self, *siblings) if place < len(each.tails)]
        is_last = place == len(self.tails) - 1 and not tails[0].endswith("*")
        return {"*"} if is_last and not siblings else {"*", *(tail[:1] for tail in tails)}


def _values(claims: Claims, name: str) -> list[str]:
    """A name with dots is a path into nested claims, unless a claim has that very name."""
    found: Any = claims
    for step in [name] if name in claims else name.split("."):
        found = found.get(step) if isinstance(found, Mapping) else None
    values = found if isinstance(found, list) else [found]
    return [str(value) for value in values if type(value) in (str, int) and value != ""]


def tenant_template(text: str) -> Template:
    return Template.parse(text, TENANT_ID)


def space_template(text: str) -> Template:
    return Template.parse(text, SPACE_ID)


def grant_template(text: str) -> tuple[Template, Role]:
    pattern, _, role = (part.strip() for part in text.rpartition("="))
    if not pattern or role not in list(Role):
        raise ValueError(f"{text!r} is not template=role, with a role of {', '.join(Role)}")
    return Template.parse(pattern, SPACE_PATTERN), Role(role)


@dataclass(frozen=True, slots=True)
class ClaimMapping:
    tenant: Template
    grants: Collection[tuple[Template, Role]]
    default_space: Template | None = None

    def principal(self, claims: Claims) -> Principal:
        tenants = set(self.tenant.expand(claims))
        if len(tenants) != 1 or not TENANT_ID.fullmatch(tenant := tenants.pop()):
            needed = ", ".join(self.tenant.claims)
            raise Forbidden(f"This token must name exactly one tenant, by the claim {needed}.")
        if not (grants := self._grants(claims)):
            raise Forbidden("This token's claims grant no space. Ask the service's operator.")
        spaces = self.default_space.expand(claims) if self.default_space else grants
        named = list(filter(SPACE_ID.fullmatch, spaces))
        subject = str(claims["sub"])
        return Principal(
            tenant=tenant,
            author=Author("oauth-" + Hasher("")(claims["iss"], subject, length=26), subject[:128]),
            grants=grants,
            default_space=named[0] if len(named) == 1 else None,
        )

    def _grants(self, claims: Claims) -> dict[str, Role]:
        grants: dict[str, Role] = {}
        templates = [template for template, _ in self.grants]
        for template, role in self.grants:
            for pattern in filter(SPACE_PATTERN.fullmatch, template.expand(claims, templates)):
                if role.includes(grants.get(pattern, Role.READER)):
                    grants[pattern] = role
        return grants


def scopes_of(claims: Claims) -> set[str]:
    """Issuers spell it `scope` or `scp`, as one string or as a list."""
    spelled = _values(claims, "scope") + _values(claims, "scp")
    return {scope for each in spelled for scope in each.split()}
