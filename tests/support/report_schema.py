"""Holds JSON output to the published schema, and to nothing less or more than it lists."""

import json
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from support.command import ROOT

PUBLISHED = json.loads((ROOT / "docs/report.schema.json").read_text())


def closed(node: Any) -> Any:
    """The schema without the room that it leaves for later releases."""
    if not isinstance(node, dict):
        return node
    result = {key: closed(value) for key, value in node.items()}
    if "properties" in node:
        result["additionalProperties"] = False
    if "examples" in node:
        result["enum"] = node["examples"]
    return result


STRICT = Draft202012Validator(closed(PUBLISHED))


def valid(text: str) -> Any:
    """The one document in `text`."""
    document = json.loads(text)
    if error := best_match(STRICT.iter_errors(document)):
        raise AssertionError(f"{error.json_path}: {error.message[-300:]}")
    return document
