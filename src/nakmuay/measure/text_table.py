"""A table of text, for the terminal and for the docs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TextTable:
    title: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]

    def markdown(self) -> str:
        rows = [self.header, ("---",) * len(self.header), *self.rows]
        lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
        return "\n".join([f"### {self.title}", "", *lines, ""])


def number(value: float | None, digits: int = 1) -> str:
    return "–" if value is None else f"{value:z.{digits}f}"


def spread(mean: float | None, deviation: float | None) -> str:
    """A mean in whole units, with its standard deviation if it has one."""
    return " ± ".join(f"{value:z,.0f}" for value in (mean, deviation) if value is not None) or "–"
