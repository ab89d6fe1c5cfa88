"""Which findings are new and which still open, and what became of the last review's others."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.checks import losses, worse_than_champion, worse_than_previous
from reportgen.results import (
    Analysis,
    CheckOutcome,
    Fate,
    Finding,
    Limits,
    ModelResult,
    Provenance,
    Results,
)
from reportgen.wording import closed, group_name, joined, quoted

FIRST_RELEASE = "1.0.0"  # whose one finding of a check could be about several slice columns
NOT_FOUND = "Its check no longer finds it"
# These set figures against accuracy or precision, so a new class mix alone can silence them.
OF_THE_MIX = (
    "weak-class",
    "accuracy-misleading",
    "accuracy-ranks-wrongly",
    "lopsided-precision-recall",
)


def with_ids(findings: Sequence[Finding], analysis: Analysis) -> tuple[Finding, ...]:
    """An id is the check, the model unless it is the only one, and any columns.

    A finding that has an id already, from an earlier review, keeps it.
    """
    taken, found = Counter(f.id for f in findings if f.id), []
    for finding in findings:
        if not finding.id:
            model = finding.model if len(analysis.models) > 1 else None
            parts = (finding.check, model, "+".join(sorted(finding.columns)))
            plain = ":".join(filter(None, parts))
            taken[plain] += 1
            finding = replace(finding, id=plain if taken[plain] == 1 else f"{plain}#{taken[plain]}")
        found.append(finding)
    return tuple(found)


@dataclass(frozen=True, kw_only=True)
class FollowUp:
    """Today's review beside the `last` one."""

    analysis: Analysis
    outcomes: Sequence[CheckOutcome]
    limits: Limits
    today: Provenance
    last: Results

    def dated(self, findings: Sequence[Finding]) -> tuple[Finding, ...]:
        """Today's findings, each as new or as still open."""
        earlier, found, inherited = list(self._earlier()), [], set[str]()
        for finding in findings:
            alike = [then for then in earlier if self._is_same(then, finding)]
            if not alike:
                found.append(replace(finding, since="new"))
                continue
            own_id = next((then.id for then in alike if then.id not in inherited), "")
            inherited.add(own_id)
            first = min(str(then.first_raised) for then in alike)
            found.append(
                replace(
                    finding,
                    id=own_id,
                    since="open",
                    first_raised=first,
                    earlier_severity=alike[0].severity,
                )
            )
        return tuple(found)

    def not_raised(self, findings: Sequence[Finding]) -> Iterator[Finding]:
        """The earlier findings that none of today's repeats, each with its fate."""
        for then in self._earlier():
            if not any(self._is_same(then, finding) for finding in findings):
                fate, reason = self._fate(then)
                yield replace(then, fate=fate, fate_reason=reason)

    @property
    def _names_now(self) -> dict[str, str]:
        assert self.analysis.previous
        return {then: now for now, then in self.analysis.previous.names.items()}

    def _earlier(self) -> Iterator[Finding]:
        """Under today's names. One that was left unchecked is owed until its model is gone."""
        last, names = self.last, self._names_now
        present = {model.name for model in last.models}
        owed = [
            f
            for f in last.unsettled_findings
            if f.fate == "unchecked" and any(_is_about(f, name) for name in present)
        ]
        for f in (*with_ids(last.findings, last), *owed):
            yield replace(
                f,
                model=f.model and names.get(f.model, f.model),
                concerns=tuple(names.get(name, name) for name in f.concerns),
                first_raised=f.first_raised or last.provenance.date,
                since=None,
                earlier_severity=None,
                response=None,
            )

    def _is_same(self, then: Finding, now: Finding) -> bool:
        if then.check != now.check:
            return False
        if (then.model or now.model) and not {*then.concerns} & {*now.concerns}:
            return False
        if then.check == worse_than_champion.ID:  # one finding, wherever the losses are
            return True
        if self.last.provenance.versions.get("reportgen") == FIRST_RELEASE:
            return not then.columns or {*now.columns} <= {*then.columns}
        return {*then.columns} == {*now.columns}

    def _fate(self, then: Finding) -> tuple[Fate, str]:
        if then.check == worse_than_previous.ID:
            return "lapsed", (
                "It was a fall from the review before. This one goes by the lower figure, so it "
                "does not show that the fall was made good."
            )
        if reason := self._why_unchecked(then):
            return "unchecked", reason
        if not (rules := self._other_rules(then.check)):
            if then.check in OF_THE_MIX and self._has_a_new_mix(then):
                return "presumed", f"{NOT_FOUND}, but the class mix changed, which may be why."
            return "closed", f"{NOT_FOUND}."
        if _data_files(self.today) == _data_files(self.last.provenance):
            return "lapsed", f"The data is the same, but {rules}."
        return "presumed", f"{NOT_FOUND}, but {rules}, which may be why."

    def _why_unchecked(self, then: Finding) -> str:
        """Empty if today's answer rules the finding out."""
        models = [model for model in self.analysis.models if _is_about(then, model.name)]
        if len(models) < len(then.concerns) and (then.model or not models):
            return "Its model is not in this review."
        if then.model and self.analysis.change(then.model, "previous") is None:
            return "The last review was of another task."
        own = [o for o in self.outcomes if o.check == then.check]
        own = [o for o in own if o.model is None or o.model in then.concerns]
        if not own:
            return "This version has no such check."
        if lacking := next(filter(None, (self._lacks(model, then) for model in models)), ""):
            return lacking
        for outcome in own:
            if outcome.inconclusive or outcome.doubt:
                return f"Can't tell: {closed(outcome.doubt or outcome.reason)}"
            if outcome.status == "not_applicable":
                return f"It could not be checked: {closed(outcome.reason)}"
        return ""

    def _lacks(self, model: ModelResult, then: Finding) -> str:
        """Says so if a class, column or group that the finding may have been about is untested."""
        change = self.analysis.change(model.name, "previous")
        if then.model and change and change.missing_classes:
            labels = joined(map(quoted, change.missing_classes), 3)
            return f"This review has too few cases of {labels}."
        earlier = self.last.model(change.other).slices if change else ()
        slicings = {frozenset(then.columns)} if then.columns else set()
        if then.check == worse_than_champion.ID:
            slicings = {frozenset(part.by) for part in earlier}
        shares = model.population.shares if model.population else ()
        columns = {*(c for part in model.slices for c in part.by), *(s.column for s in shares)}
        if absent := sorted({column for own in slicings for column in own} - columns):
            return f"This review has no slice by {joined(map(quoted, absent))}."
        for own in slicings:
            was, now = (
                [part.by for part in parts if {*part.by} == own and part.rows >= losses.FEW_CASES]
                for parts in (earlier, model.slices)
            )
            if len(now) < len(was):  # ranges of numbers get new names, but stay as many
                gone = (group_name(by) for by in was if by not in now)
                return f"This review has too few cases with {joined(gone, 2)}."
        return ""

    def _has_a_new_mix(self, then: Finding) -> bool:
        found = (self.analysis.change(name, "previous") for name in then.concerns)
        return any(change and worse_than_previous.mix_moved(change) for change in found)

    def _other_rules(self, check: str) -> str:
        """How the check's rules may differ from those that raised the finding."""
        then, now = (p.versions.get("reportgen") for p in (self.last.provenance, self.today))
        if then != now:
            return f"reportgen's version changed from {then} to {now}"
        if self.last.limits.get(check) != self.limits.get(check):
            return "the spec changed the check's limits"
        return ""


def _is_about(finding: Finding, model: str) -> bool:
    """One on how the models compare may count against none of them, and is about them all."""
    return model in finding.concerns or not finding.concerns


def _data_files(made_from: Provenance) -> set[str]:
    return {each.sha256 for each in made_from.inputs if each.rows is not None}
