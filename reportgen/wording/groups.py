"""A group in a sentence. Its value never stands alone, where it could be taken for a class."""

from collections.abc import Iterable, Mapping

MOST_SLICINGS = 3


def bare(column: str, value: str) -> str:
    """A value without its column's name, so that "term is term_60" reads "term is 60"."""
    return value.removeprefix(f"{column}_") or value


def group_name(by: Mapping[str, str]) -> str:
    """As in "region = west, sex = f"."""
    return ", ".join(f"{column} = {bare(column, value)}" for column, value in by.items())


def where(by: Mapping[str, str]) -> str:
    """As in "where region is west and sex is f"."""
    return "where " + " and ".join(
        f"{column} is {bare(column, value)}" for column, value in by.items()
    )


def outside(by: Mapping[str, str]) -> str:
    """The cases that are not in a group, as in "where region is not west"."""
    return "where " + " or ".join(f"{c} is not {bare(c, value)}" for c, value in by.items())


def by_any(slicings: Iterable[Iterable[str]]) -> str:
    """As in "by race or by sex", since "by race and sex" is their intersection."""
    named = [*dict.fromkeys(f"by {' and '.join(columns)}" for columns in slicings)]
    rest = ["by others"] if len(named) > MOST_SLICINGS else []
    return " or ".join([*named[:MOST_SLICINGS], *rest])
