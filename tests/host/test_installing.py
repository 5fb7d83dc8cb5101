"""`xlregress addin` on Windows Python under Wine, from the built wheel."""

import shutil
import zipfile

import pytest

from tests.host import wine
from xlregress.addin.build import read_addin
from xlregress.addin.sources import build_stamp

MAIN = "from xlregress.cli import main; main()"
# What Python raises where Windows refuses a file.
REFUSING = """
import sys
class Refusing:
    def find_spec(name, *_):
        if name == "{module}":
            raise ImportError("DLL load failed while importing it: {reason}")
sys.meta_path.insert(0, Refusing)
"""
BLOCKING_XLWINGS = """
import ctypes, sys
def refuse(event, arguments):
    if event == "ctypes.dlopen" and "xlwings64" in str(arguments[0]):
        raise ctypes.WinError(4551, "Blocked.")
sys.addaudithook(refuse)
"""
TRUSTED_LOCATIONS = r"HKCU\Software\Policies\Microsoft\Office\16.0\Excel\Security\Trusted Locations"


@pytest.fixture
def addin(installed):
    saved = installed.read_bytes()
    yield installed
    installed.write_bytes(saved)


def command(action, python=wine.PYTHON, before="pass"):
    done = wine.run(python, "-c", f"{before}\n{MAIN}", "addin", action)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout + done.stderr


def rewrite(addin, old, new):
    with zipfile.ZipFile(addin) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    with zipfile.ZipFile(addin, "w") as package:
        for name, part in parts.items():
            package.writestr(name, part.replace(old.encode(), new.encode()))


def test_install_finds_the_dll(addin):
    launch, build = read_addin(addin)
    assert (addin.name, launch.python, build) == ("xlregress.xlam", wine.PYTHON, build_stamp())
    assert all(wine.local_path(dll).is_file() for dll in (launch.dll32, launch.dll64))


def test_a_clean_windows_passes_and_hears_what_would_make_it_faster(addin):
    status, output = command("check")
    assert status == 0
    assert "numba does not load" in output
    assert "Visual C++ Redistributable" in output
    assert "A fit sent through the DLL gave the right result" in output


def test_with_the_redistributable_install_compiles_the_solver(addin):
    with wine.with_redistributable():
        status, output = command("install")
    assert status == 0
    assert "numba: loads" in output
    assert list(wine.local_path(r"C:\venv\Lib\site-packages\xlregress").rglob("*.nbi"))


@pytest.mark.parametrize("action", ["install", "check"])
@pytest.mark.parametrize(
    ("module", "reason", "advice"),
    [
        ("numpy._core._multiarray_umath", "An Application Control policy has blocked this file.", "Turn off Smart App"),
        ("scipy.linalg._fblas", "The specified module could not be found.", "Install xlregress again"),
    ],
)
def test_a_library_that_windows_does_not_load_is_named(addin, action, module, reason, advice):
    status, output = command(action, before=REFUSING.format(module=module, reason=reason))
    assert status
    assert f"{module.partition('._')[0]} does not load" in output
    assert reason in output
    assert advice in output


def test_a_blocked_dll_of_xlwings_is_explained(addin):
    status, output = command("check", before=BLOCKING_XLWINGS)
    assert status
    assert "xlwings' DLL does not load" in output
    assert "Turn off Smart App Control" in output


def test_an_arm_python_is_told_to_use_x64(addin):
    status, output = command("install", before="import sysconfig; sysconfig.get_platform = lambda: 'win-arm64'")
    assert status
    assert "Use an x64 Python" in output


def test_installing_twice_changes_nothing(addin):
    before = addin.stat().st_mtime_ns
    status, output = command("install")
    assert status == 0
    assert "gave the right result" in output
    assert "already installed" in output
    assert addin.stat().st_mtime_ns == before


def test_an_upgrade_is_noticed_and_waits_for_excel_to_close(addin):
    rewrite(addin, build_stamp(), "0.0.1+old")
    status, output = command("check")
    assert status
    assert "The add-in is version 0.0.1+old" in output

    for action in "install", "uninstall":
        status, output = command(action, before=f"held = open(r'Z:{addin}')")
        assert status
        assert "Close every Excel window" in output
    assert read_addin(addin)[1] == "0.0.1+old"
    assert [path for path in addin.parent.parent.rglob("*") if path.is_file()] == [addin]

    assert "Installed" in command("install")[1]
    assert read_addin(addin)[1] == build_stamp()


def test_uninstalling(addin):
    assert command("uninstall")[0] == 0
    assert not addin.exists()
    assert "was not installed" in command("uninstall")[1]
    assert "is not installed" in command("check")[1]
    addin.write_text("not a workbook")
    assert "is damaged" in command("check")[1]


def test_check_names_a_python_that_does_not_start(addin):
    rewrite(addin, "import serve", "import nothing")
    status, output = command("check")
    assert status
    assert "Python process exited" in output


def test_check_names_a_policy_that_blocks_the_addin(addin):
    wine.run("reg", "add", TRUSTED_LOCATIONS, "/v", "AllLocationsDisabled", "/t", "REG_DWORD", "/d", "1", "/f")
    try:
        assert "trusted locations disabled" in command("check")[1]
    finally:
        wine.run("reg", "delete", TRUSTED_LOCATIONS, "/f")


def test_an_environment_outside_the_code_page_works_until_it_is_moved(addin):
    folder = r"C:\解析 (環境)"
    wine.python("-m", "venv", "--without-pip", "--clear", folder)
    packages = wine.local_path(folder) / "Lib" / "site-packages"
    (packages / "shared.pth").write_text(r"import site; site.addsitedir(r'C:\venv\Lib\site-packages')")
    try:
        status, output = command("install", python=rf"{folder}\Scripts\python.exe")
        assert status == 0, output
        assert "another Python than this one" in command("check")[1]
    finally:
        shutil.rmtree(wine.local_path(folder))
    assert "was moved" in command("check")[1]


def test_a_file_is_replaced_only_with_force(windows, tmp_path):
    path = tmp_path / "a.xlam"
    assert wine.run(wine.XLREGRESS, "addin", "build", f"Z:{path}").returncode == 0
    path.write_text("mine")
    assert "--force" in wine.run(wine.XLREGRESS, "addin", "build", f"Z:{path}").stderr
    assert wine.run(wine.XLREGRESS, "addin", "build", f"Z:{path}", "--force").returncode == 0
    assert read_addin(path)[1] == build_stamp()
    assert list(tmp_path.iterdir()) == [path]
