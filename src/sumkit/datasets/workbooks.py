"""Excel and OpenDocument workbooks. One sheet is the dataset, and any other that has cells is listed."""

from pathlib import Path
from typing import Any

from sumkit.datasets.binary import open_binary
from sumkit.datasets.cells import cell_text
from sumkit.datasets.dataset import ParseState, Rows, Skipped
from sumkit.datasets.frames import from_columns
from sumkit.datasets.headers import TOP_ROWS, column_names, filled, find_header, usual_names
from sumkit.errors import InputError

MAX_WORKBOOK_BYTES = 200_000_000  # A workbook cannot be streamed.

Cells = list[list[Any]]


def read_workbook(path: Path, state: ParseState, sheet: str | None) -> Rows:
    sheets, hidden = _read_sheets(path, sheet)
    tops = {name: [list(map(cell_text, row)) for row in rows[:TOP_ROWS]] for name, rows in sheets.items()}
    tops = {name: top for name, top in tops.items() if any(map(filled, top))}
    if not tops:
        raise InputError(f"{path} is empty. It needs a header row and rows below it.")
    if sheet is None:
        if not (visible := [name for name in tops if name not in hidden]):
            raise InputError(
                f"{path} has cells only in hidden sheets. Choose from {list(tops)} with `split`."
            )
        sheet = max(visible, key=lambda name: usual_names(tops[name][find_header(tops[name])]))
    for other in (name for name in tops if name != sheet):
        cause = f"the {'hidden ' * (other in hidden)}sheet {other!r} is not read, but {sheet!r} is"
        state.skip(Skipped(f"{path}: {cause}. Choose another with `split`."))
    header = find_header(tops[sheet])
    names = column_names(tops[sheet], header, path, keep_empty=True)
    rows = [row for row in sheets[sheet][header + 1 :] if any(str(cell).strip() for cell in row)]
    return from_columns({name: [_value(row[i]) for row in rows] for i, name in enumerate(names)}, state)


def _read_sheets(path: Path, sheet: str | None) -> tuple[dict[str, Cells], set[str]]:
    """The cells of one sheet or of all, and the names of the hidden sheets."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if path.stat().st_size > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_WORKBOOK_BYTES // 10**6} MB for a workbook. Save it as CSV."
        )
    with open_binary(path, "a spreadsheet", CalamineError) as file:
        book = CalamineWorkbook.from_filelike(file)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"{path} has no sheet {sheet!r}. Choose from {book.sheet_names} with `split`.")
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in ([sheet] if sheet else book.sheet_names)
        }
    return sheets, {one.name for one in book.sheets_metadata if one.visible != SheetVisibleEnum.Visible}


def _value(cell: Any) -> Any:
    """Excel stores 7 as 7.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else None if cell == "" else cell
