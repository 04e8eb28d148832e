"""The console's files, as the api function serves them. `browser/` tests what they do."""

import pytest

from mindcairn.api.console import FOLDER

FILES = sorted(path for path in FOLDER.rglob("*") if path.is_file())
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def test_the_page_needs_no_key_and_may_load_only_its_own_files(service):
    page = service.send("GET", "/")

    assert (page.status, page.body) == (200, (FOLDER / "index.html").read_bytes())
    policy = dict(
        each.split(" ", 1) for each in page.headers["content-security-policy"].split("; ")
    )
    assert policy.pop("require-trusted-types-for") == "'script'"
    assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'"}


def test_every_file_is_served_whole_with_its_type_and_the_policy(service):
    policy = service.send("GET", "/").headers["content-security-policy"]
    for path in FILES:
        reply = service.send("GET", f"/console/{path.relative_to(FOLDER).as_posix()}")

        assert (reply.status, reply.body) == (200, path.read_bytes()), path
        assert reply.headers["content-type"].startswith(TYPES[path.suffix])
        assert reply.headers["content-security-policy"] == policy
        assert reply.headers["x-content-type-options"] == "nosniff"


def test_a_browser_must_check_its_copy_and_is_not_sent_it_again(service):
    first = service.send("GET", "/console/main.js")
    held = {"If-None-Match": first.headers["etag"]}

    again = service.send("GET", "/console/main.js", headers=held)

    assert first.headers["cache-control"] == "no-cache"
    assert (again.status, again.body) == (304, b"")
    assert service.send("GET", "/console/api.js", headers=held).status == 200


@pytest.mark.parametrize("name", ["", "missing.js", "pages", "../__init__.py", "..%2F__init__.py"])
def test_nothing_else_is_served(service, name):
    reply = service.send("GET", f"/console/{name}")

    assert (reply.status, reply.json["reason"]) == (404, "not_found")
