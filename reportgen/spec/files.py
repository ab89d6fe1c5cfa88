"""Tell a spec from a file of predictions."""

import re
from collections.abc import Mapping
from pathlib import Path

from reportgen.decoding import decoded
from reportgen.errors import SpecError
from reportgen.spec.model import Spec
from reportgen.spec.yaml_text import MAX_BYTES, ParsedYaml

MODELS_KEY = re.compile(r"""\bmodels["']?\s*:""")


def holds_a_spec(path: Path) -> bool:
    """Whether its content is one, whatever its name. In Python a spec may have any."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            return False
        text, _ = decoded(path.read_bytes(), str(path))
        keys = ParsedYaml(text, str(path)).value if MODELS_KEY.search(text) else None
    except (OSError, ValueError, SpecError):
        return False
    if not isinstance(keys, Mapping) or "models" not in keys:
        return False
    entries = keys["models"] if isinstance(keys["models"], list) else []
    return keys.keys() <= Spec.model_fields.keys() or any(isinstance(e, Mapping) for e in entries)


def is_named_as_a_spec(path: Path) -> bool:
    """Notepad adds .txt to whatever name it is given."""
    return path.name.lower().removesuffix(".txt").endswith((".yaml", ".yml"))
