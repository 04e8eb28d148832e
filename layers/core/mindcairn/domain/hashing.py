"""Keys are salted hashes: never user text, never too long, never a prefix of one another."""

import base64
import hashlib
from dataclasses import dataclass

ID_LENGTH = 13  # 65 bits. The salt is secret, so collisions cannot be sought out.


@dataclass(frozen=True, slots=True)
class Hasher:
    secret: str

    def __call__(self, *parts: object, length: int = ID_LENGTH) -> str:
        """Lower-case base 32, which has no 0, 1, 8 or 9."""
        state = hashlib.blake2b(key=self.secret.encode(), digest_size=20)
        for part in parts:
            encoded = str(part).encode()
            state.update(b"%d:%b" % (len(encoded), encoded))
        return base64.b32encode(state.digest()).decode().lower()[:length]

    def entity(self, iri: str) -> str:
        return self("entity", iri)
