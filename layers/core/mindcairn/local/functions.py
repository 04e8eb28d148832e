"""Loads and invokes the template's functions, as Lambda would."""

import asyncio
import importlib.util
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from mindcairn.local.template import Template

Event = dict[str, Any]


@dataclass(frozen=True)
class Context:
    function_name: str
    deadline: float
    aws_request_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    memory_limit_in_mb: int = 1024
    invoked_function_arn: str = "local"

    def get_remaining_time_in_millis(self) -> int:
        return int((self.deadline - time.monotonic()) * 1000)


class _ThreadLoop(threading.local):
    """Each Lambda container has an event loop of its own; here each thread does."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()


class Functions:
    def __init__(self, template: Template) -> None:
        self._definitions = template.functions()
        self._folder = template.path.parent
        self._handlers = {name: self._load(name) for name in self._definitions}
        self._thread = _ThreadLoop()

    def invoke(self, name: str, event: Event) -> Any:
        asyncio.set_event_loop(self._thread.loop)
        context = Context(name, time.monotonic() + self._definitions[name]["Timeout"])
        return self._handlers[name](event, context)

    def _load(self, name: str) -> Callable[[Event, Context], Any]:
        definition = self._definitions[name]
        module_name, _, attribute = definition["Handler"].rpartition(".")
        path = self._folder / definition["CodeUri"] / f"{module_name}.py"
        spec = importlib.util.spec_from_file_location(f"mindcairn_function_{name}", path)
        if spec is None or spec.loader is None:
            raise FileNotFoundError(path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        handler: Callable[[Event, Context], Any] = getattr(module, attribute)
        return handler
