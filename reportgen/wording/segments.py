"""A segment's figures, in the words that its finding and its section share."""

from reportgen.results import Segment
from reportgen.wording.numbers import rough_percent


def in_figures(segment: Segment) -> str:
    share, of_mistakes = rough_percent(segment.share), rough_percent(segment.share_of_mistakes)
    inside, elsewhere = (
        rough_percent(e.value) for e in (segment.mistakes, segment.mistakes_elsewhere)
    )
    return (
        f"That is {share} of the cases. Among those kept out of the search it holds {of_mistakes} "
        f"of the mistakes, with {inside} wrong against {elsewhere} elsewhere."
    )
