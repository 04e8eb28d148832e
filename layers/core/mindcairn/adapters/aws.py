"""How every AWS client is made."""

from typing import Any

from botocore.config import Config
from botocore.session import Session

# A request has about 25 seconds in all, so a call that hangs must be given up early.
CLIENT_CONFIG = Config(
    connect_timeout=2,
    read_timeout=5,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=64,
    parameter_validation=False,
    tcp_keepalive=True,
)


def client(service: str) -> Any:
    """From botocore, since boto3 would add its S3 machinery to every cold start.

    Each has a session of its own: one is not safe to use from several threads.
    """
    return Session().create_client(service, config=CLIENT_CONFIG)
