"""Forty tasks for a model that has seen only the default tool list, and the marking of its answers."""

import json
import re
import tomllib
from pathlib import Path

import jsonschema

TASKS = tomllib.loads(Path(__file__).with_name("tasks.toml").read_text())["task"]
_ASKING = """You can call the tools below. For each numbered request, give the one call that you would make first.
Answer with a JSON list, one item for each request in order: {"tool": NAME, "arguments": {...}}.
"""


def prompt(tools):
    requests = (f"{number}. {task['ask']}" for number, task in enumerate(TASKS, 1))
    return "\n".join([_ASKING, *(json.dumps(each, ensure_ascii=False) for each in tools), "", *requests])


def misses(answers, tools):
    schemas = {each["name"]: each["inputSchema"] | {"additionalProperties": False} for each in tools}
    for task, answer in zip(TASKS, answers, strict=True):
        schema, arguments = schemas.get(answer["tool"], False), answer["arguments"]
        valid = jsonschema.Draft202012Validator(schema).is_valid(arguments)
        if not (valid and any(_holds({"tool": answer["tool"], **arguments}, call) for call in task["right"])):
            yield f"{task['ask']}\n    {json.dumps(answer)}"


def _holds(given, wanted):
    return all(_matches(given.get(name), value) for name, value in wanted.items())


def _matches(given, wanted):
    if isinstance(wanted, str) and wanted.startswith("~"):
        return isinstance(given, str) and re.search(wanted[1:], given, re.IGNORECASE)
    return given == wanted
