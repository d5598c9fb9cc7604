"""One table model and its terminal, Markdown, LaTeX and CSV forms. Text stays text in each of them."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sumkit.outputs import spreadsheet_text


@dataclass(frozen=True)
class Cell:
    """A number as it is printed. Columns that hold cells are aligned to the right."""

    text: str
    detail: str = ""
    """Smaller print, such as an interval."""
    strong: bool = False
    starred: bool = False


Rows = list[list[str | Cell]]


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    note: str = ""

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers."""
        return [any(isinstance(row[i], Cell) for row in self.rows) for i in range(len(self.header))]


def number(value: float | None, decimals: int = 2, *, share: bool = False, signed: bool = False) -> str:
    """A number for a table. A share is printed ×100, and a missing value as a dash."""
    if value is None or math.isnan(value):
        return "–"
    return f"{value * 100 if share else value:{'+' if signed else ''}z,.{decimals}f}"


def to_terminal(table: Table, *, width: int | None = None, color: bool = False) -> str:
    """The table in `width` columns (the terminal's, if left out). One too wide continues below itself."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table as RichTable
    from rich.text import Text

    def styled(cell: str | Cell, star_room: bool) -> Text:
        if isinstance(cell, str):
            return Text(one_line(cell) + " " * star_room)
        star = "*" if cell.starred else " " * star_room
        lines = [Text(one_line(cell.text) + star, "bold" if cell.strong else "")]
        lines += [Text(one_line(cell.detail), "dim")] if cell.detail else []
        return Text("\n").join(lines)

    columns = []
    for index, name in enumerate(table.header):
        cells = [name, *(row[index] for row in table.rows)]
        star_room = any(isinstance(cell, Cell) and cell.starred for cell in cells)
        columns.append([styled(cell, star_room) for cell in cells])
    widths = [max(cell_len(line) for text in column for line in text.plain.split("\n")) for column in columns]

    output, numeric = io.StringIO(), table.numeric
    console = Console(file=output, width=width, force_terminal=color, force_jupyter=False)
    console.print(Text(one_line(table.title), "bold"))
    for position, part in enumerate(_parts(widths, numeric, console.width)):
        grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for i in part:
            grid.add_column(columns[i][0], justify="right" if numeric[i] else "left", overflow="fold")
        for row in list(zip(*(columns[i] for i in part), strict=True))[1:]:
            grid.add_row(*row)
        console.line(min(position, 1))
        console.print(grid)
    if table.note:
        console.print(Text(one_line(table.note), "dim"))
    return "".join(line.rstrip() + "\n" for line in output.getvalue().splitlines())


def _parts(widths: list[int], numeric: list[bool], room: int) -> list[list[int]]:
    """The columns of each part of a wide table. Every part repeats the labels on the left."""
    labels = list(range(numeric.index(True) if any(numeric) else len(numeric)))
    parts = [labels.copy()]
    for index in range(len(labels), len(widths)):
        too_wide = sum(widths[i] + 2 for i in parts[-1]) + widths[index] > room
        if too_wide and numeric[index] and parts[-1] != labels:
            parts.append(labels.copy())
        parts[-1].append(index)
    return parts


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#@]|:(?=\S)|(?<=www)\.", r"\\\g<0>", one_line(text))


def to_markdown(table: Table) -> str:
    def shown(cell: str | Cell) -> str:
        if isinstance(cell, str):
            return markdown_text(cell)
        text = f"**{markdown_text(cell.text)}**" if cell.strong else markdown_text(cell.text)
        return text + "\\*" * cell.starred + (f" ({markdown_text(cell.detail)})" if cell.detail else "")

    rule = ["---:" if numeric else "---" for numeric in table.numeric]
    rows = [map(shown, table.header), rule, *(map(shown, row) for row in table.rows)]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return (
        "\n\n".join(
            filter(
                None, [table.title and f"### {markdown_text(table.title)}", grid, markdown_text(table.note)]
            )
        )
        + "\n"
    )


_LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},  # A row's \\ would take these as options.
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "–": "--",
        "×": r"$\times$",
        "±": r"$\pm$",
        "≤": r"$\leq$",
    }
)


def to_latex(table: Table) -> str:
    """A table float, for a document that loads booktabs and graphicx. Details get a line of their own."""

    def plain(text: str) -> str:
        return one_line(text).translate(_LATEX)

    def shown(cell: str | Cell) -> str:
        if isinstance(cell, str):
            return plain(cell)
        text = rf"\textbf{{{plain(cell.text)}}}" if cell.strong else plain(cell.text)
        return text + r"\rlap{$^{*}$}" * cell.starred

    def line(row: Sequence[str | Cell]) -> str:
        details = [plain(cell.detail) if isinstance(cell, Cell) else "" for cell in row]
        below = " & ".join(detail and rf"\scriptsize {detail}" for detail in details)
        return " & ".join(map(shown, row)) + (rf" \\[-2pt] {below} \\[2pt]" if any(details) else r" \\")

    header, *rows = map(line, (table.header, *table.rows))
    caption = plain(". ".join(filter(None, [table.title, table.note])))
    alignment = "".join("r" if numeric else "l" for numeric in table.numeric)
    lines = [
        *(r"\begin{table*}", r"\centering\small"),
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        *(rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}}",
        *(rf"\caption{{{caption}}}", r"\end{table*}"),
    ]
    return "\n".join(lines) + "\n"


def to_csv(table: Table) -> str:
    """The header and rows alone. A cell gives its number, without detail or star."""

    def shown(cell: str | Cell) -> str:
        if isinstance(cell, Cell):
            return "" if cell.text == "–" else cell.text.replace(",", "")
        return spreadsheet_text(cell)

    output = io.StringIO()
    csv.writer(output).writerows(map(shown, row) for row in (table.header, *table.rows))
    return output.getvalue()


def one_line(text: str) -> str:
    """Without line breaks, or the control characters that steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)
