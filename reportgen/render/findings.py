"""Findings as they are listed, and their count, which is the same wherever it is given."""

import re
from collections.abc import Iterator, Sequence

from reportgen.render import follow_up
from reportgen.render.blocks import Block, Entry, Findings, Paragraph
from reportgen.render.view import View
from reportgen.results import Finding
from reportgen.wording import joined, model_name, say

NAMED_MODELS = 2
RESPONSE_LETTERS = 300  # the table of responses has each one whole


def entry(
    view: View,
    finding: Finding,
    others: Sequence[Finding] = (),
    *,
    brief: bool = False,
    named: int = NAMED_MODELS,
    letters: int = RESPONSE_LETTERS,
) -> Entry:
    """`others` are the same check's findings for other models, of which `named` are named."""

    def reads_the_same(other: Finding) -> bool:
        same_headline = (other.severity, other.headline) == (finding.severity, finding.headline)
        same_standing = (other.since, other.response) == (finding.since, finding.response)
        return same_headline and same_standing and (brief or other.detail == finding.detail)

    names = [model_name(f.model) for f in (finding, *others) if f.model and reads_the_same(f)]
    # One check can find opposite faults.
    also = {
        model_name(f.model): _less_figures(f.headline) == _less_figures(finding.headline)
        for f in others
        if f.model and not reads_the_same(f)
    }
    pointer = (
        "Similar for {models}."
        if all(also.values())
        else "There is a finding of this kind for {models} too."
    )
    causes = [f for f in view.results.findings if f.check == finding.covered_by]
    causes.sort(key=lambda cause: cause.model != finding.model)
    return Entry(
        finding=finding,
        subject=joined(names, named) if view.several_models else "",
        also=say(pointer, models=joined(also, named)) if also else "",
        brief=brief,
        see=evidence_for(view, finding),
        cause=causes[0].headline if causes else "",
        standing=follow_up.standing(finding),
        response=follow_up.response(finding.response, letters=letters) if finding.response else "",
    )


def _less_figures(headline: str) -> str:
    return re.sub(r"\d[\d,.]*", "", headline)


def evidence_for(view: View, finding: Finding) -> str | None:
    """A model that is not shown in full has only its row among the others."""
    return finding.section if _is_detailed(view, finding) else "verdicts"


def _is_detailed(view: View, finding: Finding) -> bool:
    return finding.model is None or view.is_detailed(finding.model)


def further(view: View, told: Sequence[Finding]) -> Iterator[Block]:
    """Every finding that page one does not tell in full. Those of minor models go by kind."""
    alike: dict[object, list[Finding]] = {}
    for position, f in enumerate(view.results.findings):
        if not any(f is other for other in told):
            kind = (f.check, f.severity, f.columns, f.waiver, f.covered_by, f.since, f.response)
            alike.setdefault(position if _is_detailed(view, f) else kind, []).append(f)
    groups = sorted(alike.values(), key=lambda group: not group[0].is_open)
    if groups:
        yield Findings([entry(view, first, rest, named=len(rest) + 1) for first, *rest in groups])
    if any(first.covered_by for first, *_ in groups):
        yield Paragraph(
            "A related finding has the same cause as another, and is not counted again.", small=True
        )
