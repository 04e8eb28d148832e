"""Every secret here is made up, and is joined at run time so that scanners pass over it."""

import pytest

from mindcairn.domain.credentials import find_credential


def noise(length: int) -> str:
    return ("q7Zk2Rw9" * 12)[:length]


PEM_HEADER = "-----BEGIN RSA " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("secret", "kind"),
    [
        ("AK" + "IA" + noise(16).upper(), "an AWS access key"),
        ("aws_secret" + "_access_key = " + noise(40), "an AWS secret key"),
        (f"{PEM_HEADER}\n{noise(64)}", "a private key"),
        (f"{PEM_HEADER}\\n{noise(64)}", "a private key"),
        (f"{PEM_HEADER}\nProc-Type: 4,ENCRYPTED\n\n{noise(64)}", "a private key"),
        *(
            (f"{PEM_HEADER}\n{prefix}{noise(64)}", "a private key")
            for prefix in ("> ", "# ", "-", "web-1  | ", "2026-03-01T10:00:00Z ", '", "')
        ),
        ("mck" + "_abcdefgh2345_" + noise(32) + "_north", "a Mindcairn key"),
        ("AI" + "za" + noise(35), "a Google API key"),
        ("Account" + "Key=" + noise(86) + "==", "an Azure key"),
        ("gh" + "p_" + noise(36), "a GitHub token"),
        ("github" + "_pat_" + noise(82), "a GitHub token"),
        ("gl" + "pat-" + noise(20), "a GitLab token"),
        ("xo" + "xb-1234567890-" + noise(24), "a Slack token"),
        ("sk" + "_live_" + noise(24), "a Stripe key"),
        ("sk" + "-ant-api03-" + noise(90), "an Anthropic API key"),
        ("sk" + "-proj-" + noise(90), "an OpenAI API key"),
        ("hf" + "_" + noise(34), "a Hugging Face token"),
        (".".join(["ey" + "J" + noise(20), "ey" + "J" + noise(30), noise(43)]), "a JSON Web Token"),
        ("Authorization: Bear" + "er " + noise(40), "a bearer token"),
        ("postgres://app:" + noise(10) + "@db.internal/app", "a password in a URL"),
        ("REDIS://app:" + noise(10) + "@cache:6379", "a password in a URL"),
        ("redis://:" + noise(10) + "@cache:6379", "a password in a URL"),
    ],
    ids=lambda value: value if value.startswith(("a ", "an ")) else "",
)
def test_the_kind_is_named(secret: str, kind: str) -> None:
    assert find_credential(f"Use {secret} for now.") == kind
    assert find_credential(f"密钥是{secret}。") == kind


@pytest.mark.parametrize(
    "text",
    [
        "Locker code is QX-7741",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "123e4567-e89b-12d3-a456-426614174000",
        "AK" + "IAIOSFODNN7EXAMPLE",
        "gh" + "p_" + "x" * 36,
        "risk-" + noise(40),
        "sk-learn-compatible-estimators-for-time-series",
        f"The file begins with {PEM_HEADER} and must stay secret.",
        f"The file that begins with {PEM_HEADER} has the digest {'9fceb02d' * 8}.",
        f"Not {PEM_HEADER} but:\n-----BEGIN PUBLIC KEY-----\n{noise(64)}",
        "-----BEGIN PUBLIC KEY-----\n" + noise(64),
        "Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_RIGHT_HERE_1",
        "https://git.example.com:8443/@ana ssh://git@host/repo",
        *(
            "postgres://app:" + placeholder + "@db/app"
            for placeholder in ("password", "${DB_PASS}", "$PGPASSWORD", "<secret>", "****", "%s")
        ),
    ],
)
def test_harmless_text_passes(text: str) -> None:
    assert find_credential(text) is None


def test_a_placeholder_does_not_hide_a_real_key_after_it() -> None:
    assert find_credential("gh" + "p_" + "x" * 36 + " gh" + "p_" + noise(36)) == "a GitHub token"
