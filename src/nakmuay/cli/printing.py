"""Tables on standard output."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table

from nakmuay.measure.text_table import TextTable


def print_tables(tables: Iterable[TextTable], markdown: bool) -> None:
    console = Console(markup=False, highlight=False)
    for table in tables:
        if markdown:
            print(table.markdown())
            continue
        drawn = Table(
            *table.header, title=table.title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False
        )
        for column in drawn.columns:
            column.overflow = "fold"
        for row in table.rows:
            drawn.add_row(*row)
        console.print(drawn)
