"""The options that apply to cells however they were got: from a grid, a family or a saved table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from hdsolve.formats.cells import CodedColumns, with_unknowns_listed
from hdsolve.formats.coarsen import coarsened, coarsening_facts
from hdsolve.formats.measurements import with_thresholds
from hdsolve.formats.options import ReadOptions
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import Value, brief
from hdsolve.model.names import counted, locate
from hdsolve.model.nouns import NO_NOUNS
from hdsolve.model.origin import TableOrigin
from hdsolve.model.table import Table


class TableReading(NamedTuple):
    """A table, and the facts about how it was read, such as `comma-separated`."""

    table: Table
    facts: tuple[str, ...]


def finished_table(
    columns: CodedColumns,
    options: ReadOptions,
    *,
    titles: Sequence[str],
    rows: Sequence[str] | None,
    labels: Sequence[str] | None,
    costs: Sequence[Fraction] | None,
    legend: Mapping[Value, str] | None,
    origin: TableOrigin,
) -> Table:
    """The table after coarsening and thresholds. `titles` are of all columns, as the user counts them."""
    named = set()
    for wanted in options.thresholded:
        title = titles[locate(titles, wanted, "column")]
        if title not in columns.names:
            raise InputError(f"column {brief(title)} is no query, so it cannot be in {option('threshold')}")
        named.add(columns.names.index(title))
    coarse = columns._replace(cells=coarsened(columns.codes, columns.cells, options))
    asked, thresholds = with_thresholds(coarse, named, options)
    codes, cells, names = with_unknowns_listed(asked)
    table = Table._from_codes(codes, cells, rows, names, legend, labels, origin)
    query_costs = None
    if costs is not None:
        cost_of = dict(zip(columns.names, costs, strict=True))
        query_costs = tuple(
            cost_of[threshold.column if threshold else name]
            for name, threshold in zip(names, thresholds, strict=True)
        )
    by_name = {name: each for name, each in zip(table.query_names, thresholds, strict=True) if each}
    return table._with_query_facts(query_costs, by_name)


def threshold_facts(table: Table) -> list[str]:
    if not table._thresholds:
        return []
    measured = {threshold.column for threshold in table._thresholds.values()}
    return [f"{counted(len(table._thresholds), 'threshold')} for {counted(len(measured), 'column')}"]


def reshaped(table: Table, options: ReadOptions, what: str) -> TableReading:
    """A table that needed no interpreting, after the options that still apply to it."""
    options.refuse(what, "delimiter", "sheet", "header", "names", "text", "blank", "either", "cost_row")
    if options.unknowns:
        options.refuse(what, "unknown")
    table = table._with_origin(replace(table._origin, encoding=options.encoding, decimal=options.decimal))
    facts = [what]
    if options.transpose:
        table = _transposed(table)
        facts.append("transposed")
    coarsening = coarsening_facts(options)
    if coarsening or options.dropped or options.label is not None or options.has_thresholds:
        table = _rearranged(table, options, keep_legend=not coarsening)
    return TableReading(table, (*facts, *coarsening, *threshold_facts(table)))


def _transposed(table: Table) -> Table:
    if table.labels is not None:
        raise InputError(f"the table has labels, which belong to its rows; leave out {option('transpose')}")
    if table.costs is not None or table._thresholds:
        raise InputError(
            f"the table has costs or thresholds, which belong to its queries; leave out {option('transpose')}"
        )
    codes = table.codes[table.source_rows].T
    origin = replace(table._origin, nouns=NO_NOUNS)
    return Table._from_codes(
        codes, table._cells, table.query_names, table.source_names, table.legend, origin=origin
    )


def _rearranged(table: Table, options: ReadOptions, keep_legend: bool) -> Table:
    titles = table.query_names
    dropped = {titles[locate(titles, wanted, "column")] for wanted in options.dropped}
    if options.label is not None:
        if table.labels is not None:
            raise InputError(f"the table has labels already; leave out {option('label')}")
        table = table._labelled(options.label)
    kept = [at for at, name in enumerate(table.query_names) if name not in dropped]
    names = [table.query_names[at] for at in kept]
    made = finished_table(
        CodedColumns(table.codes[table.source_rows][:, kept], table._cells, names),
        options,
        titles=titles,
        rows=table.source_names,
        labels=table._source_labels,
        costs=None if table.costs is None else [table.costs[at] for at in kept],
        legend=table.legend if keep_legend else None,
        origin=replace(table._origin, other_columns=(*table._origin.other_columns, *sorted(dropped))),
    )
    earlier = {name: each for name, each in table._thresholds.items() if name not in dropped}
    return made._with_query_facts(made.costs, earlier | made._thresholds)
