"""Sheets on their way into Excel. They go as an xlsx file from the one writer, which is deleted once it is open."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from xlregress.addin import orders
from xlregress.addin.conversations import ExcelRefused, Orders
from xlregress.files.xlsx_writer import write_workbook
from xlregress.host import say
from xlregress.reports.sheet import Sheet

# As XlFileFormat: xlsb, xlsx, xlsm, xltm, xltx, and strict xlsx. A text format saves the active sheet alone.
_KEEPING_EVERY_SHEET = {50, 51, 52, 53, 54, 61}


def xlsx_bytes(sheets: Sequence[Sheet]) -> bytes:
    """Bytes and not a file, so that work which Esc has abandoned leaves none of the user's data behind."""
    with TemporaryDirectory(prefix="xlregress") as folder:
        path = Path(folder, "sheets.xlsx")
        write_workbook(sheets, path)
        return path.read_bytes()


def open_bound(name: str, xlsx: bytes) -> Orders[str]:
    """Opens a workbook whose formulas call the add-in."""
    book = yield from orders.open_copy(name, xlsx)
    yield from orders.bind(book)
    return book


def add_report(xlsx: bytes, target: str, bound: bool = False) -> Orders[str]:
    """Adds the sheets to a workbook. Where that could lose anything they stay apart, and the result says why.

    `bound` is for sheets whose formulas call the add-in.
    """
    book = yield from (open_bound if bound else orders.open_copy)("xlregress-report", xlsx)
    try:
        # Asked now, because the workbook may have been saved in another format during the fit.
        described = yield from orders.describe(target)
        if described.file_format not in _KEEPING_EVERY_SHEET:
            reason = say(
                "Its file format cannot keep a report beside your data. Save the report as a file of its own.",
                "このファイル形式では、データとレポートを一緒に保存できません。レポートは別のファイルとして保存してください。",
            )
        elif described.rounds_to_display:
            reason = say(
                'Its option "Set precision as displayed" would round the model.',
                "[表示桁数で計算する] が有効なため、モデルの数値が丸められてしまいます。",
            )
        else:
            yield from orders.move_sheets(book, target)
            return ""
    except ExcelRefused as refusal:
        reason = say(
            f"Its structure may be protected, or it was closed or renamed.\n{refusal}",
            f"ブックの構成が保護されているか、閉じられたか、名前が変わった可能性があります。\n{refusal}",
        )
    return say(
        f"The report is in the new workbook {book}, and not in {target}. {reason}",
        f"レポートは {target} ではなく、新しいブック {book} にあります。{reason}",
    )
