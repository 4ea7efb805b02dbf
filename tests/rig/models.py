"""A loopback stand-in for the OpenAI and Anthropic APIs, which says what a test tells it to."""

import itertools
import json
from dataclasses import dataclass

from rig.loopback import Handler, LoopbackServer


@dataclass
class Use:
    """A tool call. Text in place of arguments makes it one of Codex's free-form calls."""

    name: str
    arguments: dict | str
    namespace: str | None = None


FAIL, HANG = object(), object()
_numbers = itertools.count()


def _responses(step, asked):
    if step is FAIL:
        yield {
            "type": "response.failed",
            "response": {"id": "r", "error": {"code": "invalid_prompt", "message": "No."}},
        }
        return
    for each in step:
        if isinstance(each, str):
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": each}]}
        elif isinstance(each.arguments, str):
            item = {"type": "custom_tool_call", "name": each.name, "input": each.arguments}
        else:
            item = {"type": "function_call", "name": each.name, "arguments": json.dumps(each.arguments)}
            item |= {"namespace": each.namespace} if each.namespace else {}
        yield {"type": "response.output_item.done", "item": item | {"call_id": f"call_{next(_numbers)}"}}
    yield {"type": "response.completed", "response": {"id": "r"}}


def _messages(step, asked):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{next(_numbers)}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message | {"model": asked["model"]}}
    for index, each in enumerate(step):
        if isinstance(each, str):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": each}
        else:
            block = {"type": "tool_use", "id": f"toolu_{next(_numbers)}", "name": each.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(each.arguments)}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if isinstance(step[-1], str) else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


class _Handler(Handler):
    def do_POST(self):
        model = self.server
        asked = self.json()
        step = model.next_step(asked) if "count_tokens" not in self.path else ["counted"]
        anthropic = "/messages" in self.path
        if step is HANG:
            model.closing.wait()
        elif step is FAIL and anthropic:
            error = {"type": "error", "error": {"type": "invalid_request_error", "message": "No."}}
            self._send(400, "application/json", json.dumps(error))
        else:
            events = (_messages if anthropic else _responses)(step, asked)
            self._send(
                200, "text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
            )

    def _send(self, status, kind, text):
        self.reply(status, text.encode(), {"Content-Type": kind})


class MockModel(LoopbackServer):
    """Each request of a turn takes the next of `steps`: text, a `Use`, a list of them, FAIL or HANG. Then "done"."""

    def __init__(self):
        super().__init__(_Handler)
        self.steps = []
        self.asked = []

    def next_step(self, asked):
        # A request without tools is one of the side jobs, such as naming the session.
        if not asked.get("tools"):
            return ["aside"]
        self.asked.append(asked)
        step = self.steps.pop(0) if self.steps else "done"
        return [step] if isinstance(step, str | Use) else step

    def heard(self, text):
        """Whether the agent has told the model this."""
        return any(text in json.dumps(each.get("messages") or each["input"]) for each in self.asked)

    def handle_error(self, request, client_address):
        """An interrupted agent hangs up mid-answer."""
