"""`make floors`: the oldest libraries that pyproject.toml allows must give today's results."""

import json
import math
import os
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
SPEC = ROOT / "examples/fraud.yaml"
TOLERANCE = 1e-9


def floors():
    """Each dependency, pinned to its lowest version. One without a floor is an error."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for requirement in map(Requirement, project["dependencies"]):
        (lowest,) = (rule.version for rule in requirement.specifier if rule.operator == ">=")
        yield f"{requirement.name}=={lowest}"


def leaves(value, place=""):
    if not isinstance(value, dict | list):
        return {place: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, part in parts for at, leaf in leaves(part, f"{place}/{key}").items()}


def figures(folder):
    results = json.loads((folder / "results.json").read_text())
    del results["provenance"]  # it names the libraries
    return leaves(results)


def agree(a, b):
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return a == b


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)

        def run(python, *arguments):
            environment = os.environ | {"PYTHONPATH": ""}
            subprocess.run([python, "-m", *arguments], check=True, cwd=ROOT, env=environment)

        venv.create(scratch / "env", with_pip=True)
        oldest = scratch / "env/bin/python"
        run(oldest, "pip", "install", "--quiet", "--no-compile", ROOT, *floors())
        run(oldest, "reportgen", "build", SPEC, "--quiet", "--out", scratch / "oldest")
        run(
            oldest,
            "reportgen",
            "verify",
            scratch / "oldest/report.pdf",
            "--data",
            SPEC.parent,
            "--strict",
        )
        run(
            sys.executable,
            "reportgen",
            "build",
            SPEC,
            "--quiet",
            "--out",
            scratch / "now",
            "--format",
            "json",
        )
        old, new = figures(scratch / "oldest"), figures(scratch / "now")
    if differing := [at for at in old | new if not agree(old.get(at), new.get(at))]:
        sys.exit(
            "\n".join(f"{at}: {old.get(at)} at the floors, {new.get(at)} now" for at in differing)
        )
    print(f"All {len(new):,} values are the same at the floors.")


if __name__ == "__main__":
    main()
