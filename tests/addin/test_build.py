import re
import zipfile
from xml.etree import ElementTree

import pytest
import pyvbaanalysis
from click.testing import CliRunner
from pyopenvba import ExcelFile

from tests.host.excel import Excel
from tests.host.missing_members import Record
from xlregress.addin import sources
from xlregress.addin.build import Launch, addin_bytes, read_addin
from xlregress.addin.texts import texts
from xlregress.cli.addin import addin as command
from xlregress.errors import UserError
from xlregress.functions import FUNCTIONS


@pytest.mark.parametrize("win64", [1, 0])
def test_the_vba_passes_static_analysis(addin, win64):
    bitness = pyvbaanalysis.ConditionalCompilationEnvironment(
        pyvbaanalysis.DEFAULT_COMPILER_CONSTANTS | {"Win64": win64}
    )
    findings = pyvbaanalysis.analyze_workbook(addin, conditional_compilation=bitness)
    assert set(sources.modules()) <= set(findings)
    assert [(module, each.message) for module, found in findings.items() for each in found] == []


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_olevba_reads_the_sources_back(addin):
    from oletools.olevba import VBA_Parser

    parser = VBA_Parser(str(addin))
    stored = {name.split(".")[0]: code for _, _, name, code in parser.extract_macros()}
    parser.close()
    assert set(stored) == {*sources.modules(), "Sheet1"}
    for name, source in sources.modules().items():
        assert stored[name].endswith(source.replace("\n", "\r\n"))
    assert ExcelFile(addin).validate() == []


def test_names_that_the_analysers_let_through():
    reserved = {"scale", "const", "type", "step", "date", "name", "error", "input", "string", "print", "to", "len"}
    for name, function in FUNCTIONS.items():
        parameters = {parameter.lower() for parameter in function.parameters}
        assert len(parameters) == len(function.parameters) <= 10  # XlrFormulas has room for ten.
        assert not parameters & {name.lower(), *reserved}
        assert not re.fullmatch(r"[A-Z]{1,3}\d+|R\d*C\d*", name, re.IGNORECASE), "reads as a cell address"
    procedures = re.findall(r"(?m)^Public (?:Sub|Function) (\w+)", "".join(sources.modules().values()))
    assert len({name.lower() for name in [*procedures, *sources.modules()]}) == len(procedures) + len(sources.modules())
    # So that nothing collides with the stock xlwings add-in, or with a user's macros.
    assert all(name.startswith("Xlr") or name in FUNCTIONS for name in procedures)


def test_the_package_is_whole(addin):
    with zipfile.ZipFile(addin) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    trees = {name: ElementTree.fromstring(part) for name, part in parts.items() if not name.endswith(".bin")}
    for folder, name in ("", "_rels/.rels"), ("xl/", "xl/_rels/workbook.xml.rels"):
        assert {folder + link.get("Target") for link in trees[name]} <= set(parts)
    assert b"application/vnd.ms-excel.addin.macroEnabled.main+xml" in parts["[Content_Types].xml"]
    assert b"customUI/customUI14.xml" in parts["_rels/.rels"]


def test_settings_stay_text_and_come_back(tmp_path):
    launch = Launch(r"C:\R&D <新>\python.exe", '="quoted" & more', "a", "b")
    path = tmp_path / "a.xlam"
    path.write_bytes(addin_bytes(launch))
    assert read_addin(path) == (launch, sources.build_stamp())
    assert Excel(path, None).model.evaluate('XlrSetting("command")') == launch.command
    assert addin_bytes(launch) == path.read_bytes()


def test_every_text_that_the_vba_asks_for_exists():
    asked = set(re.findall(r'XlrSetting\("([^"]+)"\)', "".join(sources.modules().values())))
    assert asked - set(texts()) == {"build", "command", "functions"}


@pytest.mark.parametrize(("language_id", "label"), [(1033, "Fit SVR"), (1031, "Fit SVR"), (1041, "SVR を実行")])
def test_the_ribbon_follows_excels_language_without_python(excel, addin, language_id, label):
    excel.language_id = language_id
    shown = {}
    with zipfile.ZipFile(addin) as package:
        ribbon = ElementTree.fromstring(package.read("customUI/customUI14.xml"))
    for control in ribbon.iter():
        for attribute in {"getLabel", "getSupertip"} & set(control.attrib):
            shown[control.get("id"), attribute] = excel.ask_ribbon(control.get(attribute), Record(ID=control.get("id")))
    assert shown["FitSvr", "getLabel"] == label
    keys = {"getLabel": "label", "getSupertip": "tip"}
    assert all(text in texts()[f"{keys[attribute]} {control}"] for (control, attribute), text in shown.items())
    assert excel.dll.starts == []


def test_the_build_command_replaces_nothing_unasked(tmp_path):
    path = tmp_path / "アドイン 1.xlam"
    path.write_text("mine")
    refused = CliRunner().invoke(command, ["build", str(path)])
    assert isinstance(refused.exception, UserError)
    assert path.read_text() == "mine"
    assert CliRunner().invoke(command, ["build", str(path), "--force"]).exit_code == 0
    assert read_addin(path)[1] == sources.build_stamp()


def test_the_build_command_refuses_a_name_that_excel_would_not_open(tmp_path):
    assert "ends in .xlam" in str(CliRunner().invoke(command, ["build", str(tmp_path / "a.xlsx")]).exception)


@pytest.mark.parametrize("action", ["install", "uninstall", "check"])
def test_off_windows_the_commands_say_what_works(action, monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    failure = CliRunner().invoke(command, [action]).exception
    assert isinstance(failure, UserError)
    assert "--out" in str(failure)
