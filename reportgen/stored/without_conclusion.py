"""Fit a record of a version before 1.4.0 to today's pages.

It gets no conclusion: none was drawn, and what was signed stays as it was. Its findings get their
sections, and page one's are chosen by today's rule.
"""

from dataclasses import replace

from reportgen.checks import catalogue
from reportgen.decision import page_one
from reportgen.metrics import best_first
from reportgen.results import DETAILED, Basis, Results


def completed(results: Results) -> Results:
    sections = {check.id: check.section for check in catalogue().values()}
    findings = tuple(replace(f, section=sections.get(f.check)) for f in results.findings)
    models = tuple(
        replace(m, at_capacity=m.thresholds.capacity) if m.thresholds else m for m in results.models
    )
    basis = Basis(metric=results.rulings.basis)
    results = replace(results, models=models, basis=basis, findings=findings)
    rulings, names = results.rulings, [m.name for m in best_first(results, results.basis.metric)]
    if len(results.models) <= DETAILED:
        names = []  # they stay in the spec's order, as that version had them
    champion = None if rulings.yardstick == rulings.leader else rulings.yardstick
    return replace(
        results,
        rulings=replace(rulings, order=tuple(names), champion=champion),
        page_one=page_one.select(
            results, findings, in_question=(), headline=results.page_one.metrics
        ),
    )
