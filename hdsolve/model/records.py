"""Results as pandas data frames. pandas is no dependency, so it is imported only when a frame is asked for."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from hdsolve.model.exact import nearest_double


def import_pandas() -> Any:
    try:
        import pandas
    except ImportError as error:
        raise ImportError(
            "to_pandas needs pandas, which hdsolve does not install; run `pip install pandas`", name="pandas"
        ) from error
    return pandas


def records_frame(
    records: Iterable[Sequence[object]], columns: Sequence[str], *, index: int = 0, exact: bool = True
) -> Any:
    """A line for each record. The first `index` columns are the index. Unless `exact`, fractions become floats."""
    pandas = import_pandas()
    lines = [[item if exact else _rounded(item) for item in record] for record in records]
    names = pandas.DataFrame([line[:index] for line in lines], columns=columns[:index])
    frame = pandas.DataFrame([line[index:] for line in lines], columns=columns[index:])
    # The index is set apart from the columns, since a user's name may stand in both.
    return frame.set_index([names[title] for title in names]) if index else frame


def _rounded(item: object) -> object:
    if item is None:
        return float("nan")
    return nearest_double(item) if isinstance(item, Fraction) else item
