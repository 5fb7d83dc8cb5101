"""Makes the .xlam from text sources and the empty, Excel-made add-in that pyOpenVBA carries."""

import io
import re
import zipfile
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from pyopenvba import ExcelFile

from xlregress.addin.sources import FOLDER, build_stamp, modules
from xlregress.addin.texts import texts
from xlregress.functions import FUNCTIONS
from xlregress.kinds import KINDS

_SHEET = "xl/worksheets/sheet1.xml"
_RIBBON = "customUI/customUI14.xml"
_RIBBON_TYPE = "http://schemas.microsoft.com/office/2007/relationships/ui/extensibility"


@dataclass(frozen=True)
class Launch:
    """How the add-in starts Python. Left empty, the add-in opens but cannot calculate."""

    python: str = ""
    command: str = ""
    dll32: str = ""
    dll64: str = ""


def addin_bytes(launch: Launch) -> bytes:
    """The whole file. The same sources give the same bytes."""
    parts = _with_vba()
    settings = asdict(launch) | {"build": build_stamp(), "functions": " ".join(FUNCTIONS)}
    rows = [(key, value, value) for key, value in settings.items()] + [(key, *both) for key, both in texts().items()]
    _replace(parts, _SHEET, '<dimension ref="A1"/>', f'<dimension ref="A1:C{len(rows)}"/>')
    _replace(parts, _SHEET, "<sheetData/>", f"<sheetData>{''.join(map(_row, enumerate(rows, 1)))}</sheetData>")
    parts[_RIBBON] = _ribbon().encode()
    relationship = f'<Relationship Id="rIdRibbon" Type="{_RIBBON_TYPE}" Target="{_RIBBON}"/>'
    _replace(parts, "_rels/.rels", "</Relationships>", f"{relationship}</Relationships>")
    authors = rb"(<dc:creator>|<cp:lastModifiedBy>)[^<]*"
    parts["docProps/core.xml"] = re.sub(authors, rb"\1xlregress", parts["docProps/core.xml"])

    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        for name, content in parts.items():
            package.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def read_addin(path: Path) -> tuple[Launch, str]:
    """The launch settings and the build stamp of a file that `addin_bytes` made."""
    with zipfile.ZipFile(path) as package:
        sheet = ElementTree.fromstring(package.read(_SHEET))
    rows = [["".join(cell.itertext()) for cell in row] for row in sheet.iterfind(".//{*}row")]
    settings = {key: value for key, value, _ in rows}
    return Launch(*(settings[field.name] for field in fields(Launch))), settings["build"]


def _ribbon() -> str:
    """The template's line with {id} becomes each kind's button."""
    lines = (FOLDER / "ribbon.xml").read_text(encoding="utf-8").splitlines(keepends=True)
    return "".join(
        "".join(line.format(**kind.button._asdict()) for kind in KINDS) if "{id}" in line else line for line in lines
    )


def _with_vba() -> dict[str, bytes]:
    with TemporaryDirectory() as folder:
        empty, filled = Path(folder, "empty.xlam"), Path(folder, "filled.xlam")
        with ExcelFile.create_new(empty) as addin:
            project = addin.vba_project()
            project.delete_module("Module1")
            for name, source in modules().items():
                (addin.set_module if name == "ThisWorkbook" else project.add_module)(name, source.replace("\n", "\r\n"))
            addin.save(filled)
        with zipfile.ZipFile(filled) as package:
            return {name: package.read(name) for name in package.namelist()}


def _replace(parts: dict[str, bytes], name: str, old: str, new: str) -> None:
    before, after = parts[name].split(old.encode())
    parts[name] = before + new.encode() + after


def _row(numbered: tuple[int, tuple[str, str, str]]) -> str:
    number, values = numbered
    cells = (
        f'<c r="{column}{number}" t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is></c>'
        for column, value in zip("ABC", values, strict=True)
    )
    return f'<row r="{number}">{"".join(cells)}</row>'
