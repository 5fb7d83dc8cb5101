"""What happens when Excel starts, and when a workbook opens."""

import pytest
import xlsxwriter

from xlregress.functions import FUNCTIONS
from xlregress.table import ExcelError


@pytest.fixture
def saved(tmp_path):
    def save(*formulas, protected=False):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_column("A1", formulas)
            if protected:
                sheet.protect()
        return tmp_path / "book.xlsx"

    return save


def test_excel_starts_and_opens_workbooks_without_python(excel, saved):
    excel.model.run("ThisWorkbook.Workbook_Open")
    excel.open(saved("=1/0", "=OtherFunction(1)"))
    assert excel.dll.starts == excel.messages == []


@pytest.mark.parametrize(("language_id", "language"), [(1033, 0), (1041, 1)])
def test_the_function_wizard_gets_its_help_once_a_workbook_is_there(excel, language_id, language):
    excel.language_id = language_id
    excel.do("ActiveWorkbook.Close False")
    excel.model.run("XlrDescribeFunctions")
    assert excel.wizard_help == {}
    excel.model.run("ThisWorkbook.App_WorkbookActivate", excel.model.add_workbook())
    assert excel.wizard_help == {
        f"'xlregress.xlam'!{name}": [each.help[language] for each in (function, *function.parameters.values())]
        for name, function in FUNCTIONS.items()
    }


def test_only_links_to_another_copy_of_the_addin_are_changed(excel, saved):
    theirs = [r"C:\Users\佐藤\XLSTART\XLRegress.xlam", "https://example.invalid/personal/a/xlregress.xlam"]
    others = [r"C:\xlregress.xlam\data.xlsx", r"C:\old-xlregress.xlam", r"C:\XLSTART\xlwings.xlam"]
    book = excel.open(saved(1), links=theirs + others)
    assert book.links == [excel.addin.vba_get("FullName")] * 2 + others


def test_a_link_that_cannot_be_changed_is_explained(excel, saved):
    excel.open(saved(1, protected=True), links=[r"C:\theirs\xlregress.xlam"])
    [(message, _)] = excel.messages
    assert message.startswith("book.xlsx\n")
    assert "Unprotect" in message


@pytest.mark.parametrize("has_spills", [True, False])
def test_formulas_that_excel_did_not_write_are_bound(excel, saved, has_spills):
    excel.has_spills = has_spills
    excel.open(saved("=Func1(1,1,1)", "=IFERROR(2*func1(1,1,1),0)", "{=SVR_KERNEL(1,1)}", "=MyFunc1(1)"))
    assert excel.read("A1:A4") == [[1], [2], [1], [ExcelError.NAME]]


def test_a_workbook_with_its_own_macros_is_left_alone(excel, saved):
    excel.open(saved("=Func1(1,1,1)"), has_macros=True)
    assert excel.read("A1") is ExcelError.NAME


def test_a_last_sheet_without_formulas_is_no_failure(excel, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet().write("A1", "=Func1(1,1,1)")
        book.add_worksheet().write("A1", "notes")
    excel.open(tmp_path / "book.xlsx")
    assert (excel.read("A1"), excel.messages) == (1, [])


def test_a_formula_in_a_cell_that_is_formatted_as_text_stays_a_formula(excel, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet().write("A1", "=Func1(1,1,1)", book.add_format({"num_format": "@"}))
    excel.open(tmp_path / "book.xlsx")
    assert excel.range("A1").vba_get("HasFormula")
