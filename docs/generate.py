"""Write the pages that are made from the declarations in the code. Run with `make docs`."""

import json
from pathlib import Path

from benchmarks.pages import table
from reportgen.checks import catalogue
from reportgen.metrics import base_metrics
from reportgen.metrics.base import AVERAGES
from reportgen.reference import range_of
from reportgen.render import sections
from reportgen.results import store
from reportgen.spec import model, rules

NOTICE = "<!-- Written by docs/generate.py from the code. -->"
BLOCKS = {
    "Top level": model.Spec,
    "`models`": model.Model,
    "Reading keys": model.Reading,
    "`columns`": model.Columns,
    "`deployment`": model.StatedDeployment,
    "`gates`": rules.Gate,
    "`waivers`": rules.Waiver,
    "`responses`": rules.Response,
    "`review`": model.Review,
    "`theme`": model.Theme,
}


def _keys(block):
    inherited = {"data", *(model.Reading.model_fields if block is not model.Reading else ())}
    for name, field in block.written_keys().items():
        if name not in inherited:
            plain = isinstance(field.default, str | int | float)
            yield [
                f"`{name}`",
                "required" if field.is_required() else f"`{field.default}`" if plain else "",
                field.description,
            ]


def spec():
    blocks = "\n\n".join(
        f"## {title}\n\n{block.__doc__}\n\n{table(['Key', 'Default', 'Meaning'], _keys(block))}"
        for title, block in BLOCKS.items()
    )
    return f"""{NOTICE}
# The spec

The smallest spec is `models: [{{file: predictions.csv}}]`; [the examples](gallery.md) show more.
Paths start from the spec's folder. Values are read as typed, so `no`, `010` and `1:30` mean what
they say. An unknown key is an error. `reportgen schema` prints a JSON Schema for editors.
`truth_file`, `training_file` and `reference_file` take a path, or a mapping with `file` and the
reading keys.

{blocks}

## `sections`

A section with nothing to say is left out. Without this key, those with a warning come first.

{table(["Id", "Title"], [[f"`{name}`", title] for name, title in sections.TITLES.items()])}
"""


def metrics():
    rows = [
        [f"`{m.id}`", m.meaning, m.formula, range_of(m), ", ".join(m.synonyms), m.source]
        for m in base_metrics()
    ]
    averages = "\n".join(f"- `_{kind}`: {how}." for kind, how in AVERAGES.items())
    return f"""{NOTICE}
# Metrics

TP and FN are the positives found and missed; FP and TN the negatives flagged and passed. Every
metric has an interval ([methods](methods.md)), or is undefined with a reason.

{table(["Id", "Meaning", "Formula", "Range", "Synonyms", "Follows"], rows)}

## Several classes

{", ".join(f"`{m.id}`" for m in base_metrics() if m.averaged)} come in three forms:

{averages}

Averages run over the classes that occur in the truth; the others are named as left out. Micro
averages, other than of specificity and NPV, still count the false alarms of those others. A class
that occurs but is never predicted counts with a precision of 0. `informedness` is balanced accuracy
rescaled so that chance is 0, and `ece` is that of the confidence in the top class.

[Several labels a case](kinds.md#several-labels-a-case) have these averages of precision, recall,
the F-scores, `jaccard`, `roc_auc` and `average_precision`. All but the last two also have
`_samples`, the mean over the cases.
"""


def checks():
    def entry(check):
        limits = "".join(
            f"\n- `{name}` ({limit.default:g}): {limit.meaning}"
            for name, limit in check.limits.items()
        )
        names = ", ".join(f"`{cause}`" for cause in check.explained_by)
        causes = f" May give way to {names}." if names else ""
        return f"## `{check.id}`\n\n{check.question} {check.explanation}{causes}\n{limits}".rstrip()

    entries = "\n\n".join(map(entry, catalogue().values()))
    return f"""{NOTICE}
# Checks

A finding is `critical`, a `warning` or a `note`. A statistical warning needs both significance and
a size that matters; the [trial on real data](trial.md) and the [study](study.md) measure how often
that goes wrong.

A check passes only where its interval rules out a fault of that size. Otherwise the answer is
["can't tell"](methods.md#cant-tell), with about how many cases would settle it. That is no finding,
and no gate counts it.

One cause gives one finding on page one: a finding gives way to one that is at least as severe,
where the data shows that they have the same cause. It is then listed under "More findings", with
`covered_by` set in `results.json`, and a severity gate does not count it again. A waived finding
covers nothing. A fact about the data that holds for every model has `model: null`.

Change a limit with `limits: {{few-positives: {{min_cases: 50}}}}`.
The report prints changed limits.

{entries}
"""


PAGES = {
    "docs/spec.md": spec,
    "docs/metrics.md": metrics,
    "docs/checks.md": checks,
    "reportgen/results.schema.json": lambda: json.dumps(store.schema(), indent=1) + "\n",
}

if __name__ == "__main__":
    for name, make in PAGES.items():
        (Path(__file__).parents[1] / name).write_text(make())
