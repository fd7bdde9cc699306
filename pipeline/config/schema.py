"""The config's JSON Schema, for editors. `python -m killgate.config.schema` prints it."""

import json

from .model import Config
from .rules import Limits


def schema_text() -> str:
    schema = Config.model_json_schema()
    gate = {"$ref": "#/$defs/Gate"}
    branch = {"type": "object", "additionalProperties": gate, "minProperties": 1}
    limits = Limits.model_json_schema()
    schema["$defs"] |= limits.pop("$defs") | {"Gate": {"anyOf": [limits, branch]}}
    schema["properties"]["gates"] |= {"type": "object", "additionalProperties": gate, "default": {}}
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "killgate config"}
    return json.dumps(head | schema | head, indent=2) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")
