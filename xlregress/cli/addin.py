"""`xlregress addin`. Each command imports what it needs, so that the others start quickly."""

from pathlib import Path

import click

from xlregress.addin.libraries import check_libraries
from xlregress.addin.windows import is_japanese
from xlregress.cli.outputs import check_replaceable, force_option
from xlregress.core.compiler import numba_failure
from xlregress.errors import UserError
from xlregress.files.saving import saving
from xlregress.host import calling_from, say


@click.group()
@click.pass_context
def addin(context: click.Context) -> None:
    """Install, check or build the Excel add-in."""
    context.with_resource(calling_from("ja" if is_japanese() else None))


@addin.command()
def install() -> None:
    """Put the add-in where Excel loads it, and test it."""
    check_libraries()
    from xlregress.addin import check as checks
    from xlregress.addin import install as installation
    from xlregress.core.svr import compile_kernels

    changed = installation.install()
    if not numba_failure():
        click.echo(say("Compiling the solver, which can take a minute…", "ソルバーをコンパイルしています（1 分ほど）…"))
        compile_kernels()
    for line in checks.check():
        click.echo(line)
    if changed:
        click.echo(
            say(
                "Installed. Start Excel, or restart it, to see the xlregress tab.",
                "インストールしました。Excel を起動（起動中なら再起動）すると、xlregress タブが現れます。",
            )
        )
    else:
        click.echo(say("This add-in was already installed.", "このアドインはインストール済みです。"))


@addin.command()
def uninstall() -> None:
    """Remove the add-in from Excel."""
    from xlregress.addin import install as installation

    if installation.uninstall():
        click.echo(say("The add-in is removed.", "アドインを削除しました。"))
    else:
        click.echo(say("The add-in was not installed.", "アドインはインストールされていません。"))


@addin.command()
def check() -> None:
    """Find what is wrong with the set-up."""
    check_libraries()
    from xlregress.addin import check as checks

    for line in checks.check():
        click.echo(line)
    click.echo(say("No fault found.", "問題は見つかりませんでした。"))


@addin.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@force_option
def build(file: Path, force: bool) -> None:
    """Write the add-in to FILE.xlam.

    On Windows it starts this Python. Built elsewhere, it is for reading and testing.
    """
    from xlregress.addin.build import addin_bytes
    from xlregress.addin.launch import this_python

    if file.suffix.lower() != ".xlam":
        raise UserError(
            f"{file}: Excel opens an add-in only if its name ends in .xlam.",
            f"{file}: アドインのファイル名は .xlam で終わる必要があります。",
        )
    check_replaceable(file, force)
    check_libraries()
    with saving(file, force) as opened:
        opened.write(addin_bytes(this_python()))
    click.echo(file)
