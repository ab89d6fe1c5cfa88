"""Find what the models in a table give: for each, a prediction, scores, or both."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from reportgen.data.roles import evidence, families, names
from reportgen.data.roles.chosen import ScoreColumns
from reportgen.data.roles.families import Family
from reportgen.data.roles.survey import Survey, alike
from reportgen.spec.model import Stated


@dataclass(frozen=True, kw_only=True)
class Output:
    """One model's columns. Unless they are `sure`, a build asks before it uses them."""

    prediction: str | None = None
    scores: ScoreColumns = field(default_factory=ScoreColumns)
    stem: str = ""  # what the names of its scores share
    sure: bool = True

    @property
    def names(self) -> list[str]:
        return [*filter(None, [self.prediction]), *self.scores.names]

    @property
    def as_stated(self) -> dict[str, Stated]:
        """Its entries under `columns`."""
        scores = self.scores
        entries = {
            "prediction": self.prediction,
            "score": scores.single,
            "confidence": scores.confidence,
            "scores": scores.lists or scores.by_class,
        }
        return {role: stated for role, stated in entries.items() if stated}


@dataclass(frozen=True, kw_only=True)
class Search:
    """A search of the `free` columns.

    `truth` holds the true labels as written, with any declared classes; it is empty until the
    truth is found. `vocabularies` are the sets of label meanings that scores may be named after.
    """

    survey: Survey
    free: Sequence[str]
    truth: Collection[str]
    vocabularies: Sequence[set[str]]

    @cached_property
    def _meanings(self) -> set[str]:
        return self.vocabularies[0] if self.truth else set()

    def holds_scores(self, name: str) -> bool:
        return self.survey.holds_lists(name) or self.survey.holds_fractions(name, self._meanings)

    def _plain(self, name: str) -> str | None:
        return names.plain_role(name, self.survey.label_columns)

    def _could_predict(self, name: str) -> bool:
        """Whether its labels are the truth's, or could be other names for them."""
        if name not in self.survey.label_columns:
            return False
        own = self.survey.meanings(name)
        renamed = len(own) == 2 or (len(own) > 2 and len(self._meanings) > 2)
        return not self.truth or alike(own, self._meanings) or renamed

    def _like_the_truth(self, candidates: Sequence[str]) -> list[str]:
        return [n for n in candidates if alike(self.survey.meanings(n), self._meanings)]

    @cached_property
    def alike_truth(self) -> list[str]:
        return self._like_the_truth([n for n in self.survey.label_columns if n in self.free])

    def named_predictions(self) -> list[str]:
        """Those with a usual name, else with a plain one, else a "label" that is not the truth."""
        usual = [n for n in self.free if names.is_usual(n, "prediction")]
        plain = (n for n in self.free if self._plain(n) == "prediction")
        two_faced = (n for n in self.free if names.is_two_faced(n))
        found = (
            [name for name in usual if not self.holds_scores(name)]
            or list(filter(self._could_predict, plain))
            or list(filter(self._could_predict, two_faced))
        )
        return (self._like_the_truth(found) or found) if len(found) > 1 else found

    def hinted_predictions(self) -> list[str]:
        hinted = (name for name in self.free if names.hints_at(name, "prediction"))
        found = list(filter(self._could_predict, hinted))
        return self._like_the_truth(found) if self.truth else found

    @cached_property
    def families(self) -> list[Family]:
        return families.score_families(self.survey, self.free, self.vocabularies)

    def _lone(self, name: str) -> Output:
        in_lists = self.survey.holds_lists(name)
        return Output(scores=ScoreColumns(lists=name) if in_lists else ScoreColumns(single=name))

    def _family_outputs(self, predictions: Sequence[str]) -> list[Output]:
        """The families whose classes can be told: by name, by the prediction or by position."""
        found = []
        for family in self.families:
            if not family.classes and len(predictions) == 1:
                family = families.named_by_predictions(
                    family, self.survey, predictions[0], self.truth
                )
            if len(family.columns) == 1:
                found.append(self._lone(family.columns[0]))
            elif family.classes or self.survey.table.headless:
                scores = ScoreColumns(by_class=family.by_class)
                found.append(Output(scores=scores, stem=family.stem))
        return found

    def named_scores(self, predictions: Sequence[str]) -> list[Output]:
        """Those with usual or plain names, or with one for each class."""
        usual = [name for name in self.free if names.is_usual(name, "score")]
        if not (usual and len(self._meanings) == 2):
            by_class = self._family_outputs(predictions)
            of_several = [output for output in by_class if len(output.scores.plain) > 2]
            if found := of_several if usual else by_class:
                return found
        fractional = [n for n in self.free if names.is_usual(n, "prediction")]
        found_names = usual + [n for n in fractional if not predictions and self.holds_scores(n)]
        if not found_names:
            plain = (n for n in self._unclaimed if self._plain(n) in ("score", "prediction"))
            found_names = [
                name
                for name in filter(self.holds_scores, plain)
                if not predictions or any(self.goes_with(p, self._lone(name)) for p in predictions)
            ]
        # Beside its probability, a model may give the raw margin too.
        probabilities = list(filter(self.survey.holds_probabilities, found_names))
        return list(map(self._lone, probabilities or found_names))

    @cached_property
    def _unclaimed(self) -> list[str]:
        """The columns of no family. One class's score alone could be taken for another's."""
        claimed = {name for family in self.families for name in family.columns}
        return [name for name in self.free if name not in claimed]

    def hinted_scores(self) -> list[Output]:
        hinted = (name for name in self._unclaimed if names.hints_at(name, "score"))
        return [self._lone(name) for name in hinted if self.holds_scores(name)]

    def unnamed(self) -> list[Output]:
        """Columns that only look the part. A feature can too."""
        survey = self.survey
        scores = list(filter(self.holds_scores, self._unclaimed))
        fitting = [n for n in scores if survey.holds_lists(n) or survey.holds_probabilities(n)]
        if len(self._meanings) > 2:
            scores = fitting = list(filter(survey.holds_lists, scores))
        return (
            list(map(self._lone, fitting))
            or [Output(prediction=name) for name in self.alike_truth]
            or list(map(self._lone, scores))
        )

    def sole_output(self) -> Output:
        (name,) = self.free
        return self._lone(name) if self.holds_scores(name) else Output(prediction=name)

    def goes_with(self, prediction: str, output: Output) -> bool:
        if output.scores.lists:
            return True
        scores = [self.survey.numbers(name) for name in output.scores.plain]
        return evidence.bear_out(scores, self.survey.factor(prediction))


def outputs_in(search: Search, stated: Output, *, open_roles: Collection[str]) -> list[Output]:
    """One for each model that the table seems to hold. `open_roles` are those left to find."""
    find_prediction, find_scores = "prediction" in open_roles, "score" in open_roles
    predictions = list(filter(None, [stated.prediction]))
    if find_prediction:
        predictions = search.named_predictions()
    if stated.scores:
        scored = [replace(stated, prediction=None)]
    else:
        scored = search.named_scores(predictions) if find_scores else []
    if predictions or scored:
        return _paired(search, predictions, scored)
    hinted = _paired(
        search,
        search.hinted_predictions() if find_prediction else [],
        search.hinted_scores() if find_scores else [],
    )
    guesses = hinted or [
        o for o in search.unnamed() if (find_scores if o.scores else find_prediction)
    ]
    return [replace(output, sure=False) for output in guesses]


def _paired(search: Search, predictions: Sequence[str], scored: Sequence[Output]) -> list[Output]:
    if len(predictions) == len(scored) == 1:
        return [replace(scored[0], prediction=predictions[0])]
    partners = [[p for p in predictions if search.goes_with(p, output)] for output in scored]
    outputs = [
        replace(output, prediction=own[0]) if len(own) == 1 else output
        for output, own in zip(scored, partners, strict=True)
    ]
    paired = [output for output in outputs if output.prediction]
    if len(predictions) == 1 and names.is_usual(predictions[0], "prediction"):
        # The table is one model's, so other scores are features, unless they too have usual names.
        if len(paired) == 1:
            return paired
        if not any(names.is_usual(name, "score") for o in scored for name in o.scores.names):
            return [Output(prediction=predictions[0])]
    used = {output.prediction for output in paired}
    return [*(Output(prediction=name) for name in predictions if name not in used), *outputs]
