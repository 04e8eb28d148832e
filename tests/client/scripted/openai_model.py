"""Runs the OpenAI Agents SDK example for three turns, and prints what the model was sent."""

import asyncio
import json
import os
from functools import partial, partialmethod

from agents import set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call

from examples import openai_agents_memory as example

set_tracing_disabled(True)
# The machine may be busy.
example.AsyncMindcairn.prefetch = partialmethod(example.AsyncMindcairn.prefetch, timeout=60)
example.MCPServerStreamableHttp = partial(
    example.MCPServerStreamableHttp, client_session_timeout_seconds=60
)
fact = {"s": "Orion", "p": "uses", "o": "Redis"}
steps = [
    function_call("write", {"facts": [fact]}, call_id="1"),
    assistant_message("Noted."),
    function_call("search", {"text": "Orion"}, call_id="2"),
    assistant_message("Redis."),
    assistant_message("I do not know."),
]
model = ScriptedModel([step] for step in steps)
url, key, question = (
    os.environ["MINDCAIRN_URL"],
    os.environ["MINDCAIRN_KEY"],
    "What does Orion use?",
)
for user, turn in [("ana", "Keep this, please."), ("ana", question), ("bo", question)]:
    asyncio.run(example.answer(model, url, key, user, turn))
print(json.dumps([[call.system_instructions, json.dumps(call.input)] for call in model.calls]))
