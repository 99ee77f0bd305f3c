"""The figures of a sweep, as lists with the worst first, a Markdown table and JSON."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Row:
    """A row of the closing table. Smaller figures are better, and the target is for the largest."""

    title: str
    unit: str
    target: float | None = None


@dataclass
class Result:
    case: str
    figure: float
    remark: str


def _figure(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 100 else f"{value:,.0f}"


@dataclass
class Results:
    rows: dict[Row, list[Result]] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def worst_first(self, row: Row) -> list[Result]:
        return sorted(self.rows[row], key=lambda result: -result.figure)

    def verdict(self, row: Row) -> str:
        if row.target is None:
            return "none"
        misses = sum(result.figure > row.target for result in self.rows[row])
        outcome = f"missed in {misses} of {len(self.rows[row])}" if misses else "met"
        return f"{row.target:g}, {outcome}"

    def listing(self, row: Row, count: int | None) -> str:
        lines = [f"{row.title}; {row.unit}; target {self.verdict(row)}"]
        for result in self.worst_first(row)[:count]:
            lines.append(f"{_figure(result.figure):>9}  {result.case:<66} {result.remark}".rstrip())
        return "\n".join(lines)

    def markdown(self) -> str:
        table = [["Job", "Measure", "Cases", "Best", "Median", "Worst", "Worst case", "Target"]]
        table.append(["---"] * len(table[0]))
        for row in self.rows:
            results = self.worst_first(row)
            figures = [result.figure for result in results]
            spread = map(_figure, (min(figures), statistics.median(figures), max(figures)))
            count, worst = str(len(results)), results[0].case
            table.append([row.title, row.unit, count, *spread, worst, self.verdict(row)])
        return "\n".join(f"| {' | '.join(cells)} |" for cells in table)

    def save(self, path: Path) -> None:
        rows = [
            asdict(row) | {"cases": [asdict(result) for result in self.worst_first(row)]}
            for row in self.rows
        ]
        contents = {"rows": rows, "failures": self.failures, "skipped": self.skipped}
        path.write_text(json.dumps(contents, indent=1) + "\n")
