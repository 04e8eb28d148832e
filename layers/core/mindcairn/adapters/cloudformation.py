"""A deployed stack, as its operator's own AWS credentials see it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from botocore import exceptions

from mindcairn.adapters import aws
from mindcairn.domain.errors import Forbidden, InvalidInput, NotFound, Unauthenticated, Unavailable


@dataclass(frozen=True, slots=True)
class DeployedStack:
    name: str
    outputs: Mapping[str, str]

    @classmethod
    def named(cls, name: str) -> Self:
        with _client("cloudformation", name) as client:
            [stack] = client.describe_stacks(StackName=name)["Stacks"]
        outputs = {each["OutputKey"]: each["OutputValue"] for each in stack.get("Outputs", ())}
        if not outputs.keys() >= {"Url", "SettingsFunction"}:
            raise NotFound(
                f"The stack {name} is not a running Mindcairn: it is {stack['StackStatus']}, "
                "and lacks the outputs Url and SettingsFunction."
            )
        return cls(name, outputs)

    @property
    def url(self) -> str:
        return self.outputs["Url"]

    def environment(self) -> dict[str, str]:
        """Read from a function, so that it is what the service runs with and cannot drift."""
        function = self.outputs["SettingsFunction"]
        with _client("lambda", self.name) as client:
            settings = client.get_function_configuration(FunctionName=function)
        if variables := settings.get("Environment", {}).get("Variables"):
            return dict(variables)
        raise Forbidden(f"Your AWS credentials may not read the environment of {function}.")


@contextmanager
def _client(service: str, stack: str) -> Iterator[Any]:
    try:
        client = aws.client(service)
        yield client
    except exceptions.NoRegionError:
        raise InvalidInput("Set AWS_REGION to the stack's region.") from None
    except (exceptions.NoCredentialsError, exceptions.ProfileNotFound) as error:
        raise Unauthenticated(f"{error}. Sign in to AWS, or set AWS_PROFILE.") from None
    except exceptions.BotoCoreError as error:
        raise Unavailable(f"AWS did not answer: {error}") from None
    except exceptions.ClientError as error:
        code, message = (error.response["Error"].get(part, "") for part in ("Code", "Message"))
        if code == "ValidationError":
            raise NotFound(
                f"There is no stack {stack} in {client.meta.region_name}. "
                "Check the name, AWS_REGION and AWS_PROFILE."
            ) from None
        refused = error.response["ResponseMetadata"]["HTTPStatusCode"] in (401, 403)
        raise (Forbidden if refused else Unavailable)(f"AWS answered {code}: {message}") from None
