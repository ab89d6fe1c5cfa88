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
EXAMPLES = ROOT / "examples"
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
    reports = {p.parent.name: json.loads(p.read_text()) for p in folder.glob("*/results.json")}
    for results in reports.values():
        del results["provenance"]  # it names the libraries
    return leaves(reports)


def agree(a, b):
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return a == b


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)

        def run(python, *arguments, status=0):
            environment = os.environ | {"PYTHONPATH": ""}
            done = subprocess.run([python, "-m", *arguments], cwd=ROOT, env=environment)
            if done.returncode != status:
                sys.exit(f"{arguments[:2]} exited with {done.returncode}, and not {status}.")

        venv.create(scratch / "env", with_pip=True)
        oldest = scratch / "env/bin/python"
        run(oldest, "pip", "install", "--quiet", "--no-compile", ROOT, *floors())
        build = ["reportgen", "build", *sorted(EXAMPLES.glob("*.yaml")), "--quiet", "--out"]
        run(oldest, *build, scratch / "oldest", status=1)  # the release example fails a gate
        run(sys.executable, *build, scratch / "now", "--format", "json", status=1)
        pdf = scratch / "oldest/loans/report.pdf"
        run(oldest, "reportgen", "verify", pdf, "--data", EXAMPLES, "--strict")
        old, new = figures(scratch / "oldest"), figures(scratch / "now")
    if differing := [at for at in old | new if not agree(old.get(at), new.get(at))]:
        sys.exit(
            "\n".join(f"{at}: {old.get(at)} at the floors, {new.get(at)} now" for at in differing)
        )
    print(f"All {len(new):,} values are the same at the floors.")


if __name__ == "__main__":
    main()
