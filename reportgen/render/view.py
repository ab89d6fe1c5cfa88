"""What every section needs: the results, and names and pens for the models."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from reportgen.charts import style, svg
from reportgen.charts.style import Pen
from reportgen.render.blocks import Panel, Paragraph
from reportgen.render.theme import ThemeFiles
from reportgen.results import DETAILED, ModelResult, Results, Task, Topic, shown_in_full
from reportgen.wording import Prose, capitalised, model_name, number, say


@dataclass(frozen=True, kw_only=True)
class View:
    results: Results
    files: ThemeFiles
    abridges: bool = True  # long tables in the PDF; releases before 1.7.0 did not

    @property
    def task(self) -> Task:
        return self.results.task

    @cached_property
    def ranked(self) -> Sequence[ModelResult]:
        """Every model: a few in the spec's order, and many with the best first."""
        models, order = self.results.models, self.results.rulings.order
        if len(models) <= DETAILED:
            return models
        return sorted(models, key=lambda m: order.index(m.name) if m.name in order else len(order))

    @cached_property
    def models(self) -> Sequence[ModelResult]:
        """Those that the sections show in full."""
        names = shown_in_full([m.name for m in self.ranked], self.results.rulings.champion)
        return [model for model in self.ranked if model.name in names]

    @property
    def best_first(self) -> list[ModelResult]:
        """The same, in the conclusion's order."""
        order = [*self.results.rulings.order, *(model.name for model in self.models)]
        return sorted(self.models, key=lambda model: order.index(model.name))

    def is_detailed(self, name: str) -> bool:
        return any(model.name == name for model in self.models)

    @property
    def several_models(self) -> bool:
        return len(self.models) > 1

    @property
    def has_low_scores(self) -> bool:
        """Whether lower is positive for some model, so that no page may say the opposite."""
        return any(model.lower_is_positive for model in self.ranked)

    @property
    def confidence(self) -> str:
        return f"{number(100 * self.results.confidence, 6)}%"

    def pen(self, name: str) -> Pen:
        names = [*dict.fromkeys(model.name for model in (*self.models, *self.ranked))]
        return style.model_pen(names.index(name))

    def key(self, models: Iterable[ModelResult], *, line: bool = True) -> list[Panel]:
        """Tells the models in a chart apart."""
        entries = key({m.name: self.pen(m.name) for m in models}, line=line)
        return [replace(entry, is_implied=not self.several_models) for entry in entries]

    def titled(self, model: ModelResult, title: str) -> str:
        if not self.several_models:
            return capitalised(title)
        return say("{model}: {title}", model=model_name(model.name), title=title)

    def about(self, chart: str, model: ModelResult) -> str:
        """The name of a chart that each model has."""
        return f"{chart}: {model.name}" if self.several_models else chart

    def whose(self, subject: str, model: str | None) -> str:
        """As in "Recall for Boosted trees", where it could be another model's."""
        if not (model and self.several_models):
            return subject
        return say("{subject} for {model}", subject=subject, model=model_name(model))

    def each(
        self, models: Iterable[ModelResult], tell: Callable[[ModelResult], str]
    ) -> list[Paragraph]:
        """A paragraph on each model, led by its name."""
        return [
            Paragraph(tell(m), lead=f"{m.name}." if self.several_models else "") for m in models
        ]

    def statement(self, topic: Topic, model: ModelResult | None = None) -> Prose:
        """What was concluded on a topic, for one model or for them all. It can be empty."""
        found = self.results.rulings.statement(topic, model.name if model else None)
        return Prose(found.text, found.names) if found else Prose("")

    def test_sets(self) -> list[ModelResult]:
        """One model for each distinct test set."""
        return first_of_each(self.ranked, lambda model: model.test_set)


def first_of_each(
    models: Iterable[ModelResult], by: Callable[[ModelResult], object]
) -> list[ModelResult]:
    firsts: dict[object, ModelResult] = {}
    for model in models:
        firsts.setdefault(by(model), model)
    return list(firsts.values())


def key(pens: dict[str, Pen], *, line: bool) -> list[Panel]:
    """A sample of each pen's line, or of its marker, beside its name."""
    return [Panel(title=name, picture=svg.swatch(pen, line=line)) for name, pen in pens.items()]
