"""Page one, as densely as it must be set to stay one page, and what it has no room for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.render import findings, follow_up, verdicts
from reportgen.render.absences import absences
from reportgen.render.blocks import Block, Findings, Paragraph
from reportgen.render.gates import describe
from reportgen.render.headline import headline_table
from reportgen.render.illustration import illustration
from reportgen.render.verdicts import ModelLine
from reportgen.render.view import View
from reportgen.results import Conclusion
from reportgen.wording import (
    Prose,
    findings_in_all,
    joined,
    lowered,
    model_name,
    number,
    plural,
    quoted,
    rough_percent,
    say,
    shortened,
    together,
)

NAMED_GATES = 2


@dataclass(frozen=True, kw_only=True)
class Density:
    """How much page one holds. What it has no room for moves to a later section."""

    large: bool = False
    detailed: int = 3  # findings told in full
    sentences: bool = True  # figures in each model's line, and the table's words explained
    lines: int = 12  # models with a line
    columns: int = 4  # models in the table
    letters: int = 600  # of the reviewer's opinion, and of a model's name in its line
    picture: bool = True


_BRIEF = Density(detailed=0, sentences=False, letters=300)
DENSITIES = (
    Density(large=True),
    Density(),
    *(Density(detailed=n) for n in (2, 1, 0)),
    _BRIEF,
    replace(_BRIEF, lines=6),
    replace(_BRIEF, lines=3, columns=2, letters=160),
    replace(_BRIEF, lines=2, columns=1, letters=80),
    replace(_BRIEF, lines=2, columns=1, letters=80, picture=False),
)


@dataclass(frozen=True, kw_only=True)
class Summary:
    conclusion: Sequence[Paragraph]  # the decision and the first step; none in an older report
    opinion: Paragraph | None
    gate: Paragraph | None
    scope: str
    lines: Sequence[ModelLine]
    below_lines: Sequence[Block]
    findings: Sequence[Block]
    tables: Sequence[Block]
    large: bool
    more_verdicts: Sequence[Block]
    more_findings: Sequence[Block]

    @property
    def blocks(self) -> list[Block]:
        """All that it says, for finding the terms in it."""
        lines = [Paragraph(f"{line.summary} {line.text}") for line in self.lines]
        boxes = filter(None, (self.opinion, self.gate, Paragraph(self.scope)))
        return [*self.conclusion, *boxes, *lines, *self.below_lines, *self.findings, *self.tables]


def summary(view: View, density: Density = DENSITIES[0]) -> Summary:
    results = view.results
    alike = [[results.findings[i] for i in positions] for positions in results.page_one.findings]
    entries = [
        findings.entry(
            view, first, others, brief=i >= density.detailed, letters=density.letters // 2
        )
        for i, (first, *others) in enumerate(alike)
    ]
    told = [entry.finding for entry in entries if not entry.brief]
    more_findings = list(findings.further(view, told))
    unshown = sum(f.needs_action for f in results.findings) - sum(map(len, alike))
    lines = _lines(view, density)
    named = {line.model for line in lines if line.text}
    return Summary(
        conclusion=conclusion(results.conclusion),
        opinion=_opinion(view, density),
        gate=_gate(view),
        scope=_scope(view),
        lines=lines,
        below_lines=_below_lines(view, density),
        findings=[
            *([Findings(entries)] if entries else []),
            *_remarks(view, unshown=unshown, more=bool(more_findings)),
        ],
        tables=[
            headline_table(
                view,
                view.best_first[: density.columns],
                told=[entry.finding for entry in entries],
                explained=density.sentences,
            )
        ],
        large=density.large,
        more_verdicts=list(
            verdicts.each_model(view, is_told=named >= {m.name for m in view.models})
        ),
        more_findings=more_findings,
    )


def conclusion(drawn: Conclusion | None) -> list[Paragraph]:
    if drawn is None:
        return []
    start = len(drawn.headline) + 1
    names = [(a - start, b - start) for a, b in drawn.names_in_text if a >= start]
    step = lowered(Prose(drawn.next_step, drawn.names_in_step))
    return [
        Paragraph(Prose(drawn.text[start:], names), lead=drawn.headline),
        Paragraph(step, lead="First:", see=drawn.section),
    ]


def _opinion(view: View, density: Density) -> Paragraph | None:
    review = view.results.presentation.review
    if not (review and review.opinion):
        return None
    text = shortened(review.opinion, density.letters)
    see = "review" if text != review.opinion else None
    return Paragraph(text, lead="The reviewer's opinion:", see=see)


def _lines(view: View, density: Density) -> list[ModelLine]:
    shown = verdicts.in_order(view)[: density.lines]
    return [
        verdicts.line(
            verdict,
            name=shortened(verdict.model, density.letters),
            with_figures=density.sentences and view.is_detailed(verdict.model),
        )
        for verdict in shown
    ]


def _below_lines(view: View, density: Density) -> list[Block]:
    blocks: list[Block] = []
    if (unlisted := len(view.ranked) - density.lines) > 0:
        text = f"{plural(unlisted, 'more model')} did not fit here."
        blocks.append(Paragraph(text, small=True, see="verdicts"))
    if density.picture and (chart := illustration(view)):
        blocks.append(chart)
    return blocks


def _scope(view: View) -> str:
    results, sentences = view.results, [_tested_on(view)]
    first = view.ranked[0]
    if champion := results.rulings.champion:
        sentences.append(say("The champion is {model}.", model=model_name(champion)))
    if first.distinct_cases < first.rows and len(view.test_sets()) == 1:
        different = plural(first.distinct_cases, "different one")
        sentences.append(f"That counts a case once for each run; there are {different}.")
    if (
        first.weighted_confusion
        and results.positive
        and not first.answering
        and len(view.test_sets()) == 1
    ):
        share, name = rough_percent(first.metrics["prevalence"].value), quoted(results.positive)
        sentences.append(f"Rates are weighted to the population, in which {share} are {name}.")
    elif first.weighted_confusion:
        sentences.append("Rates are weighted to the population.")
    if any(model.rows < model.tested for model in view.ranked):
        sentences.append("Unless a figure is said to be on all cases, it is of the answered ones.")
    if positive := results.positive:
        sentences.append(f"To flag a case is to predict {quoted(positive)}.")
        if view.has_low_scores:
            low = [model_name(m.name) for m in view.ranked if m.lower_is_positive]
            whose = say(" of {m}", m=joined(low, 2)) if len(low) < len(view.ranked) else ""
            sentences.append(say("It is the low scores{whose} that are flagged.", whose=whose))
        if shares := results.deployment.class_shares:
            share = rough_percent(shares[positive])
            sentences.append(
                f"In deployment, {share} of cases are expected to be {quoted(positive)}."
            )
    return together(*sentences)


def _tested_on(view: View) -> str:
    results, first = view.results, view.models[0]
    models, cases = plural(len(view.ranked), "model"), plural(first.tested, "case")
    if len(view.test_sets()) > 1:
        fewest, most = min(m.tested for m in view.ranked), max(m.tested for m in view.ranked)
        sizes = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
        return f"{models} tested on different test sets of {sizes} cases."
    if positive := results.positive:
        positives = first.cases_in(positive)
        share = rough_percent(positives / first.tested)
        return (
            f"{models} tested on {cases}, of which {positives:,} ({share}) are {quoted(positive)}."
        )
    if first.tagging:
        each = number(first.tagging.true_labels, 2)
        return (
            f"{models} tested on {cases}, which have on average {each} of {len(results.classes):,} "
            "labels."
        )
    return f"{models} tested on {cases} in {len(results.classes):,} classes."


def _gate(view: View) -> Paragraph | None:
    gates = view.results.gates
    if not gates:
        return None
    failed = [gate for gate in gates if not gate.passed]
    if not failed:
        met = (
            "The one condition is met."
            if len(gates) == 1
            else f"All {len(gates):,} conditions are met."
        )
        return Paragraph(met, lead="Gates passed.", see="gates")
    named = [shortened(describe(gate), 150) for gate in failed[:NAMED_GATES]]
    if len(failed) > NAMED_GATES:
        named.append(f"and {len(failed) - NAMED_GATES:,} more")
    conditions = plural(len(gates), "condition")
    return Paragraph(
        f"{len(failed):,} of {conditions} not met: {'; '.join(named)}.",
        lead="Gates failed.",
        see="gates",
    )


def _remarks(view: View, *, unshown: int, more: bool) -> list[Paragraph]:
    results, count = view.results, [findings_in_all(view.results.findings)]
    if unshown:
        count.append(f"Of those that need action, {plural(unshown, 'is', 'are')} not shown here.")
    elif results.findings and not results.page_one.findings:
        count.append("None needs action.")
    is_alone = not results.page_one.findings
    said = [Paragraph(together(*count), small=not is_alone, see="findings" if more else None)]
    if since := follow_up.tally(results):
        said.append(Paragraph(since, small=not is_alone, see="previous"))
    if late := follow_up.overdue(results):
        said.append(Paragraph("", lead=late, small=not is_alone, see="gates"))
    of_rules = list(filter(None, [follow_up.unmatched(results)]))
    if idle := [w.subject for w in results.waivers if not w.matched]:
        of_rules.append(f"No finding matches the waiver for {joined(idle, 3)}.")
    if results.changed_limits:
        limits = plural(len(results.changed_limits), "limit")
        of_rules.append(f"The spec changes {limits} of the checks.")
    if of_rules:
        said.append(Paragraph(together(*of_rules), small=True, see="gates"))
    if any(absences(results, view.files)):
        said.append(Paragraph("This is a copy of a stored report.", small=True, see="copy"))
    return said
