"""Renders docs/pictures/ from real reports: `python -m tests.docs.pictures`.

It needs LibreOffice, Poppler's pdftoppm and a Japanese font.
"""

import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.support import ROOT
from xlregress.files.xlsx_writer import write_workbook
from xlregress.host import calling_from, say
from xlregress.inputs.grid import read_grid
from xlregress.kinds import series, svr
from xlregress.reports.analysis import Request
from xlregress.reports.sheet import ArrayFormula, Formula
from xlregress.sample_data import generated_sales
from xlregress.samples import experiments, flats

DOTS_PER_INCH, MARGIN = 105, 12
ABOVE_THE_FOOTER = 0.93


def report(kind, name, rows, y):
    return kind.analyse(Request(read_grid(rows, name), y, kind.options())).sheets()


def down_to_chart(sheet, index):
    return replace(sheet, charts=sheet.charts[: index + 1], printed_rows=sheet.charts[index].cells.bottom + 1)


def as_saved(sheet):
    """LibreOffice has no add-in to calculate with, so it gets the values that the workbook saves."""

    def value(cell):
        return (
            cell.values[0][0] if isinstance(cell, ArrayFormula) else cell.value if isinstance(cell, Formula) else cell
        )

    return replace(
        sheet, blocks=[block._replace(rows=[list(map(value, row)) for row in block.rows]) for block in sheet.blocks]
    )


def pictures():
    """Each picture's name, its sheet, and all the sheets that it may refer to."""
    rents = report(svr.KIND, say("Flats", "物件"), [flats.header(), *flats.flats()], flats.header()[-1])
    header, rows = [say("month", "年月"), say("sales", "売上"), say("promotion", "販促")], generated_sales(72)
    planned = [[month, None, promotion] for month, _, promotion in rows[60:]]
    table = read_grid([header, *rows[:60], *planned], say("Sales", "売上"))
    sales = series.KIND.analyse(Request(table, header[1], series.KIND.options(), header[0])).sheets()
    trials = experiments.sheets()
    return [
        ("predict", down_to_chart(rents[0], 1), rents),
        ("hand-over", replace(rents[1], printed_rows=12), rents),
        ("explain", down_to_chart(rents[2], 3), rents),
        ("forecast", down_to_chart(sales[0], 0), sales),
        ("experiment", replace(as_saved(trials[1]), printed_rows=21), trials),
    ]


def render(book, picture):
    """The first printed page, cut to what is on it."""
    office = ["soffice", f"-env:UserInstallation={(book.parent / 'profile').as_uri()}", "--headless"]
    subprocess.run([*office, "--convert-to", "pdf", "--outdir", book.parent, book], check=True, capture_output=True)
    page = ["pdftoppm", "-r", str(DOTS_PER_INCH), "-singlefile", book.with_suffix(".pdf")]
    _, size, _, dots = subprocess.run([*page, "-gray"], check=True, capture_output=True).stdout.split(b"\n", 3)
    width, height = map(int, size.split())
    rows, columns = np.nonzero(
        np.frombuffer(dots, np.uint8).reshape(height, width)[: int(ABOVE_THE_FOOTER * height)] < 255
    )
    box = {"-x": columns.min() - MARGIN, "-y": rows.min() - MARGIN}
    box |= {"-W": np.ptp(columns) + 2 * MARGIN, "-H": np.ptp(rows) + 2 * MARGIN}
    subprocess.run([*page, "-png", *(str(word) for pair in box.items() for word in pair), picture], check=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        for language, suffix in ("en", ""), ("ja", ".ja"):
            with calling_from(language):
                for name, shown, sheets in pictures():
                    shown = replace(shown, printed_columns=shown.printed_columns or len(shown.widths))
                    book = Path(folder, f"{name}.xlsx")
                    write_workbook([shown, *(sheet for sheet in sheets if sheet.name != shown.name)], book)
                    render(book, ROOT / "docs" / "pictures" / f"{name}{suffix}")


if __name__ == "__main__":
    main()
