"""Who gets in. Whatever is not proven is refused."""

from dataclasses import dataclass

from starlette.requests import Request

from mindcairn.domain.access import Principal
from mindcairn.domain.errors import Unauthenticated
from mindcairn.domain.tenants import Token
from mindcairn.services.admin.keys import authenticate
from mindcairn.services.app import App


@dataclass(frozen=True, slots=True)
class Gate:
    app: App

    def identify(self, request: Request) -> Principal:
        scheme, _, credential = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not credential.strip():
            raise Unauthenticated("Send your key in the header `Authorization: Bearer <key>`.")
        token = Token.parse(credential.strip())
        if token is None:
            raise Unauthenticated("This is not a Mindcairn key. Those begin with mck_.")
        return authenticate(self.app, token)
