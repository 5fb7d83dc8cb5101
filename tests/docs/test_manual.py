"""The manual's formulas and commands run, the figures that it quotes are theirs, and its links lead somewhere.

A formula, written `J4: =...`, runs on the sheet that its page names after linking to a sample workbook.
A guide's figure in bold must be among the results of its own section, to the digits that it shows.
"""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.samples.cells import saved_values
from tests.support import ROOT
from xlregress.cli import main
from xlregress.functions import FUNCTIONS, examples
from xlregress.host import calling_from
from xlregress.reports.sheet import at
from xlregress.table import ExcelError

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FORMULA = re.compile(r"^([A-Z]+\d+): (=.*)", re.M)
COMMAND = re.compile(r"(?:^|\.venv/bin/)xlregress ((?!addin).*)", re.M)
FIGURE = re.compile(r"\*\*(\d[\d,.]*)\*\*")
NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")
LINK = re.compile(r'\]\((?!http)([^)]*)\)|src="([^"]*)"')


def text_of(page):
    return page.read_text("utf-8")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def sample_rows(page):
    found = re.search(r"\]\(([./]*workbooks/\S+\.xlsx)\)[^*「]*(?:\*\*|「)([^*」]+)", text_of(page))
    rows = saved_values(page.parent / found[1])[found[2]]
    return [[None if cell == "" else float(cell) if type(cell) is int else cell for cell in row] for row in rows]


def formula_results(section, rows, monkeypatch):
    """Each result must also have room to spill, beside the sample's cells and the section's other results."""
    monkeypatch.setattr(examples, "example_blocks", lambda: {"A1": rows})
    taken = {(down, across) for down, row in enumerate(rows) for across, cell in enumerate(row) if cell is not None}
    typed, numbers = {}, []
    for cell, formula in FORMULA.findall(section):
        typed[cell] = re.sub(r"([A-Z]+\d+)#", lambda spill: typed[spill[1]], formula[1:])
        result, (top, left) = examples.evaluate(typed[cell]), at(cell)
        assert not isinstance(result[0][0], ExcelError), (formula, result)
        spilled = {(top + down, left + across) for down in range(len(result)) for across in range(len(result[0]))}
        assert not spilled & taken, f"{formula} gives #SPILL! in {cell}"
        taken |= spilled
        # Among the thousands of numbers in a model table, any figure would be found.
        if not formula.partition("(")[0].endswith("_FIT"):
            numbers += [value for row in result for value in row if isinstance(value, float)]
    return numbers


def command_results(section, monkeypatch, capsys):
    for command in COMMAND.findall("".join(re.findall(r"```sh\n(.*?)```", section, re.S))):
        monkeypatch.setattr(sys, "argv", ["xlregress", *shlex.split(command)])
        with pytest.raises(SystemExit) as ended:
            main()
        assert not ended.value.code, (command, ended.value.code)
    return [float(number.replace(",", "")) for number in NUMBER.findall(capsys.readouterr().out)]


def rounds_to(number, figure):
    """4,000 stands for 3,500 to 4,500, and 0.85 for 0.845 to 0.855."""
    whole, _, decimals = figure.replace(",", "").partition(".")
    places = len(decimals) or len(whole.rstrip("0")) - len(whole)
    return round(number, places) == float(figure.replace(",", ""))


@pytest.mark.parametrize("page", [page for page in PAGES if re.search(r"```sh|: =", text_of(page))], ids=name_of)
def test_the_examples_run_and_give_the_figures_quoted(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "workbooks", tmp_path / "workbooks")
    monkeypatch.chdir(tmp_path)
    for section in text_of(page).split("\n## "):
        numbers = command_results(section, monkeypatch, capsys)
        if FORMULA.search(section):
            with calling_from("ja" if page.parent.name == "ja" else "en"):
                numbers += formula_results(section, sample_rows(page), monkeypatch)
        for figure in FIGURE.findall(section) if page.parent.name in ("guide", "ja") else ():
            assert any(rounds_to(number, figure) for number in numbers), f"no example gives {figure}"


@pytest.mark.parametrize("english", sorted((ROOT / "docs" / "guide").glob("*.md")), ids=name_of)
def test_each_guide_has_the_same_examples_and_figures_in_japanese(english):
    def outline(page):
        text = text_of(page)
        calls = [(cell, re.sub(r'"[^"]*"', "", formula)) for cell, formula in FORMULA.findall(text)]
        return calls, FIGURE.findall(text), text.count("```sh"), text.count("\n## "), text.count("\n| ")

    assert outline(ROOT / "docs" / "ja" / english.name) == outline(english)


def test_every_function_that_the_manual_names_exists():
    named = {name for page in PAGES for name in re.findall(r"\b(?:SVR|OLS|MODEL|SERIES|AR1?)_[A-Z]+\b", text_of(page))}
    assert named and named <= set(FUNCTIONS)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in map("".join, LINK.findall(re.sub(r"`[^`]*`", "", text_of(page)))):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name_of)
def test_links_resolve(page):
    broken = [
        (path, anchor) for path, anchor in links(page) if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert not broken


def test_every_page_and_picture_is_linked_to():
    linked = {path for page in PAGES for path, _ in links(page) if path != page}
    assert {path for path in (ROOT / "docs").rglob("*") if path.is_file()} <= linked


def test_the_pages_that_the_code_names_exist():
    sources = [path for folder in ("xlregress", "tests") for path in (ROOT / folder).rglob("*.py")]
    named = {name for path in sources for name in re.findall(r"docs/[\w/-]+\.md", text_of(path))}
    assert named and not [name for name in named if not Path(ROOT, name).exists()]
