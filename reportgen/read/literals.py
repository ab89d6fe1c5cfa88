"""Text in quotes, as programs write it into a cell."""

import ast
import json

BACKSLASHED = r'"[^"\\]*(?:\\.[^"\\]*)*"'  # as Spark and R's write.table quote
QUOTED = rf"'(?:[^'\\]|\\.)*'|{BACKSLASHED}"  # as in Python, JSON and ARFF


def unquoted(text: str) -> str | None:
    """JSON uses double quotes, and Python mostly single ones."""
    if text[:1] not in ("'", '"'):
        return None if text in ("None", "null") else text
    try:
        label = json.loads(text) if text[0] == '"' else ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text[1:-1]
    return str(label).encode(errors="replace").decode()
