"""How every AWS client is made."""

import boto3
from botocore.config import Config

# A request has about 25 seconds in all, so a call that hangs must be given up early.
CLIENT_CONFIG = Config(
    connect_timeout=2,
    read_timeout=5,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=64,
    parameter_validation=False,
    tcp_keepalive=True,
)


def session() -> boto3.Session:
    """The default session is shared and not safe to use from several threads."""
    return boto3.Session()
