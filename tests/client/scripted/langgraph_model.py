"""Runs the LangGraph example for two turns, and prints what the model was sent."""

import json
from functools import partialmethod

from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

from examples.langgraph_memory import build
from mindcairn.client import Mindcairn

Mindcairn.prefetch = partialmethod(Mindcairn.prefetch, timeout=60)  # The machine may be busy.
prompts = []


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *arguments, **options):
        prompts.append([message.text for message in messages])
        return super()._generate(messages, *arguments, **options)


def calling(name, **arguments):
    return AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": name}])


keep = calling("keep_fact", subject="Orion", predicate="uses", value="Redis")
steps = [keep, "Noted.", calling("search_memory", question="Orion"), "Redis."]
agent = build(Scripted(messages=iter(steps)), Mindcairn())
for turn in ("Orion uses Redis.", "What does Orion use?"):
    agent.invoke({"messages": [("user", turn)]})
print(json.dumps(prompts))
