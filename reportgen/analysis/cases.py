"""Pick the few cases that are worth opening."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.analysis.conditions import meeting
from reportgen.analysis.pairing import pair
from reportgen.data.outputs import DEFAULT_THRESHOLDS
from reportgen.data.places import Places
from reportgen.data.sample import Dataset, Sample, mirrored
from reportgen.results import Analysis, CaseToOpen, ModelResult
from reportgen.stats import bits
from reportgen.stats.arrays import Array

MOST = 30  # for each reason and model
CONFUSIONS = 3
SUREST = "among its surest mistakes, so check the true label"
NO_ANSWER = "(no answer)"


class Pick(NamedTuple):
    reason: str
    detail: str
    rows: Array
    label: int | None = None  # of several labels a case, the one that it is about


@dataclass(frozen=True, kw_only=True)
class Shortlist:
    """One model's cases, each with its row in the file, still without their ids."""

    places: Places
    cases: Sequence[tuple[int, CaseToOpen]]

    def with_ids(self) -> list[CaseToOpen]:
        ids = self.places.ids_of([row for row, _ in self.cases])
        return [replace(case, id=ids.get(row, "")) for row, case in self.cases]


def shortlists(analysis: Analysis, data: Dataset, champion: str | None) -> list[Shortlist]:
    """Typed counts have no cases."""
    found = []
    for name, places in data.places.items():
        model = analysis.model(name)
        own = _Picker(model=model, sample=data.samples[name], classes=data.classes)
        cases = list(own.described(own.of_mistakes(), places))
        every = _every(name, own, data)
        cases += every.described(every.unanswered(), places)
        if champion not in (None, name) and champion in data.places:
            rival = _every(str(champion), replace(own, sample=data.samples[str(champion)]), data)
            cases += every.described(every.against(rival.sample), places)
        found.append(Shortlist(places=places, cases=cases))
    return found


def _every(name: str, answered: "_Picker", data: Dataset) -> "_Picker":
    if (asked := data.questioned.get(name)) is None:
        return answered
    is_answered = asked.sample.predicted < len(data.classes)
    shown = np.full(len(is_answered), np.nan)
    if (
        answered.sample.score is not None
        and answered.sample.score.ndim == 1
        and not answered.sample.gives_confidence
    ):
        shown[is_answered] = answered.scores
    elif asked.confidence is not None:
        shown = np.where(asked.offered < len(data.classes), asked.confidence, np.nan)
    return replace(answered, sample=replace(asked.sample, confidence=shown))


@dataclass(frozen=True, kw_only=True)
class _Picker:
    model: ModelResult
    sample: Sample
    classes: Sequence[str]

    @cached_property
    def _wrong(self) -> Array:
        return np.flatnonzero(~self.sample.is_right)

    @cached_property
    def _worst_labels(self) -> tuple[Array, Array]:
        """Of several labels a case: the wrong decision that is furthest past its threshold."""
        sample, scores = self.sample, self.sample.label_scores
        assert scores
        differing, worst = sample.truth ^ sample.predicted, np.zeros(len(sample), int)
        furthest = np.full(len(sample), -np.inf)
        usual = (
            DEFAULT_THRESHOLDS.get(str(sample.score_type), 0)
            if sample.threshold is None
            else sample.threshold
        )
        for code, label in enumerate(self.classes):
            rows = np.flatnonzero(bits.has(differing, code))
            beyond = scores[rows].of(code) - sample.label_thresholds.get(label, usual)
            beyond *= np.where(bits.has(sample.predicted[rows], code), 1, -1)
            is_further = beyond > furthest[rows]
            furthest[rows[is_further]], worst[rows[is_further]] = beyond[is_further], code
        return furthest, worst

    @cached_property
    def _sureness(self) -> Array | None:
        """Higher where the model is surer of its prediction, on any scale."""
        sample, score = self.sample, self.sample.score
        if sample.label_scores:
            return self._worst_labels[0]
        if sample.score_type != "rank" or score is None:
            return sample.sureness
        if score.ndim > 1:
            return np.asarray(score[np.arange(len(score)), sample.predicted])
        cut = (
            np.quantile(score, 1 - sample.predicted.mean())
            if sample.threshold is None
            else sample.threshold
        )
        return np.asarray(np.abs(score - cut))

    @cached_property
    def scores(self) -> Array | None:
        """As the file gives it: the positive class's score, or else the predicted class's."""
        sample, score = self.sample, self.sample.score
        if score is None or score.ndim > 1 or sample.gives_confidence:
            return self._sureness
        return np.asarray(mirrored(score, sample.score_type) if sample.lower_is_positive else score)

    def _surest(self, rows: Array, most: int) -> Array:
        """Without scores, rows from all over the file."""
        if self._sureness is None:
            spread = np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)
            return np.asarray(rows[spread])
        return np.asarray(rows[np.argsort(-self._sureness[rows], kind="stable")[:most]])

    def _confusions(self) -> Iterator[Pick]:
        sample, model, most = self.sample, self.model, MOST // CONFUSIONS
        if model.tagging:
            sides = {
                "missed": sample.truth & ~sample.predicted,
                "wrongly given": sample.predicted & ~sample.truth,
            }
            each = [
                (-size, code, way)
                for code, own in enumerate(model.class_counts.values())
                for way, size in zip(sides, (own.fn, own.fp), strict=True)
                if size
            ]
            for _, code, way in sorted(each)[:CONFUSIONS]:
                rows = np.flatnonzero(bits.has(sides[way], code))
                if sample.label_scores:
                    scores = sample.label_scores[rows].of(code) * (1 if way == "missed" else -1)
                    rows = rows[np.argsort(scores, kind="stable")[:most]]
                else:
                    rows = self._surest(rows, most)
                detail = f"{self.classes[code]} {way}"
                yield Pick(reason="confusion", detail=detail, rows=rows, label=code)
            return
        counts = np.array(model.confusion)
        np.fill_diagonal(counts, 0)
        truth, predicted = sample.truth[self._wrong], sample.predicted[self._wrong]
        for cell in np.argsort(-counts.ravel(), kind="stable")[:CONFUSIONS]:
            actual, taken = divmod(int(cell), len(counts))
            if counts[actual, taken]:
                rows = self._wrong[(truth == actual) & (predicted == taken)]
                detail = f"{self.classes[actual]} taken for {self.classes[taken]}"
                yield Pick(reason="confusion", detail=detail, rows=self._surest(rows, most))

    def of_mistakes(self) -> Iterator[Pick]:
        if self._sureness is not None:
            rows = self._surest(self._wrong, MOST)
            yield Pick(reason="confident error", detail=SUREST, rows=rows)
        yield from self._confusions()
        for segment in self.model.segments:
            rows = self._wrong[meeting(self.sample, segment.conditions)[self._wrong]]
            rows = self._surest(rows, min(MOST // len(self.model.segments), 10))
            yield Pick(reason="segment", detail=segment.rule, rows=rows)

    def unanswered(self) -> Iterator[Pick]:
        if self.model.answering:
            rows = np.flatnonzero(self.sample.predicted == len(self.classes))
            yield Pick(reason="no answer", detail="", rows=self._surest(rows, MOST))

    def against(self, champion: Sample) -> Iterator[Pick]:
        found = pair(("", ""), self.sample, champion, len(self.classes))
        if not found.pairing.by:
            return
        own, other = found.rows or (np.arange(len(champion)),) * 2
        is_right, was_right = self.sample.is_right[own], champion.is_right[other]
        broken, fixed = (
            self._surest(own[rows], MOST) for rows in (was_right & ~is_right, is_right & ~was_right)
        )
        yield Pick(reason="broken", detail="only the champion is right", rows=broken)
        yield Pick(reason="fixed", detail="only the champion is wrong", rows=fixed)

    def _named(self, labels: Array) -> str:
        if labels.ndim:
            return " | ".join(self.classes[code] for code in bits.labels_of(labels))
        return (*self.classes, NO_ANSWER)[int(labels)]

    def _score(self, row: int, label: int | None) -> tuple[float | None, str]:
        """And, of several labels a case, words for whose score it is."""
        if (by_label := self.sample.label_scores) is None:
            score = np.nan if self.scores is None else self.scores[row]
            return float(score) if np.isfinite(score) else None, ""
        whose = ""
        if label is None:
            furthest, worst = self._worst_labels
            if not np.isfinite(furthest[row]):
                return None, ""
            label = int(worst[row])
            whose = f"; the score is for {self.classes[label]}"
        score = by_label[np.array([row])].of(label)[0]
        return float(score) if np.isfinite(score) else None, whose

    def described(self, picks: Iterator[Pick], places: Places) -> Iterator[tuple[int, CaseToOpen]]:
        sample = self.sample
        for reason, detail, rows, label in picks:
            for row in rows.tolist():
                position = row if sample.positions is None else int(sample.positions[row])
                (file, line), (score, whose) = places.line(position), self._score(row, label)
                case = CaseToOpen(
                    model=self.model.name,
                    reason=reason,
                    id="",
                    line=line,
                    truth=self._named(sample.truth[row]),
                    prediction=self._named(sample.predicted[row]),
                    score=score,
                    detail=detail + whose,
                    file=file,
                )
                yield position, case
