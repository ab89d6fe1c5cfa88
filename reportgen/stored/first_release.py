"""Complete a record of version 1.0.0, which stored no curves, rulings or presentation.

Its figures, findings, verdicts and gates stay as stored, and no check is run again. What the
sections need is worked out from them, by the limits then in force and from the embedded spec.
"""

from typing import Any

from reportgen.assets import model_card
from reportgen.decision import page_one, rulings
from reportgen.metrics import HEADLINE
from reportgen.results import Analysis, CheckOutcome, Finding, Limits, Presentation, Task, store
from reportgen.spec.load import names_a_file
from reportgen.spec.model import Review, Theme
from reportgen.spec.yaml_text import ParsedYaml

# That release's defaults for the limits that rulings go by. Today's may differ.
LIMITS: Limits = {
    "covariate-shift": {"stability_index": 0.1},
    "difference-not-significant": {"alpha": 0.05, "margin": 0.01},
    "duplicate-rows": {"times_chance": 10},
    "simpsons-paradox": {"gap": 0.02, "auc_drop": 0.1, "alpha": 0.005},
    "train-test-overlap": {"times_chance": 5},
}
SMALL_GROUP = {"rows": 30, "of_a_class": 10}


def wrote(plain: dict[str, Any]) -> bool:
    return bool(
        plain["provenance"]["versions"].get("reportgen") == "1.0.0" and "rulings" not in plain
    )


def completed(plain: dict[str, Any]) -> dict[str, Any]:
    spec = ParsedYaml(plain["provenance"]["spec"], "the embedded spec").value
    plain = plain | {"task": Task.of(len(plain["classes"])), "small_group": SMALL_GROUP}
    analysis = store.from_plain(Analysis, plain)
    findings = store.from_plain(
        tuple[Finding, ...], [_finding(f, analysis) for f in plain["findings"]]
    )
    checks = store.from_plain(tuple[CheckOutcome, ...], list(map(_outcome, plain["checks"])))
    limits = {check: dict(own) for check, own in LIMITS.items()}
    for changed in plain["changed_limits"]:
        limits.setdefault(changed["check"], {})[changed["limit"]] = changed["value"]
    return plain | {
        "findings": findings,
        "checks": checks,
        "limits": limits,
        "rulings": rulings.rule(
            analysis, findings, checks, limits=limits, champion=spec.get("champion"), ranked=()
        ),
        "page_one": page_one.select(
            analysis, findings, in_question=(), headline=HEADLINE[analysis.task]
        ),
        "presentation": _presentation(spec),
    }


def _finding(finding: dict[str, Any], analysis: Analysis) -> dict[str, Any]:
    """That release kept a finding's models and columns among its evidence."""
    evidence, every_model = finding["evidence"], [model.name for model in analysis.models]
    concerns = [finding["model"]] if finding["model"] else evidence.get("models", every_model)
    return finding | {"concerns": concerns, "columns": evidence.get("columns", [])}


def _outcome(outcome: dict[str, Any]) -> dict[str, Any]:
    """That release marked the spec's keys in these reasons, and never printed the marks."""
    if outcome["status"] != "not_applicable":
        return outcome
    return outcome | {"reason": outcome["reason"].replace("`", "")}


def _presentation(spec: dict[str, Any]) -> Presentation:
    stated = dict(spec.get("theme") or {})
    logo = stated.pop("logo", None)  # validating it would look for the file
    theme = Theme.model_validate(stated)
    texts = {"notes": spec.get("notes"), "css": theme.css}
    files = {key: value for key, value in texts.items() if value and names_a_file(key, value)}
    texts |= dict.fromkeys(files)
    return store.from_plain(
        Presentation,
        {
            "sections": spec.get("sections"),
            "review": model_card(
                Review.model_validate(spec["review"]) if spec.get("review") else None
            ),
            "theme": theme.model_dump() | {"logo": logo, "css": texts["css"]},
            "notes": texts["notes"],
            "not_stored": list(files.values()),
        },
    )
