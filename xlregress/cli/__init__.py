"""The command line. Each command imports what it needs, so that the others start quickly."""

import io
import sys
from pathlib import Path
from typing import Literal

import click

from xlregress import __version__
from xlregress.cli.addin import addin
from xlregress.cli.outputs import check_replaceable, end_on_signals, force_option
from xlregress.errors import UserError
from xlregress.host import calling_from


class _Commands(click.Group):
    """Loads the kinds of model only when one is asked for: `addin check` must run where numpy cannot load."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        from xlregress.cli.fit import fitting_command
        from xlregress.kinds import KINDS

        self.commands.update({kind.command: fitting_command(kind) for kind in KINDS})
        return super().list_commands(ctx)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands:
            self.list_commands(ctx)
        return super().get_command(ctx, cmd_name)


@click.group(cls=_Commands, commands=[addin], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def commands() -> None:
    """Support vector regression, least squares and forecasting for Excel."""


@commands.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--language", type=click.Choice(["en", "ja"]), default="en", show_default=True)
@force_option
def samples(folder: Path, language: Literal["en", "ja"], force: bool) -> None:
    """Write the sample workbooks into FOLDER."""
    from xlregress.samples import FILE_NAMES, write_samples

    with calling_from(language):
        for name in FILE_NAMES:
            check_replaceable(folder / name, force)
        for path in write_samples(folder, replace=force):
            click.echo(path)


def main() -> None:
    """Runs a command. Bad input ends with one line on standard error."""
    end_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A Windows pipe may have no "²", or no Japanese.
    try:
        sys.exit(commands.main(prog_name="xlregress", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)
    except click.ClickException as error:
        message = error.format_message()
    except UserError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    sys.exit("xlregress: " + " ".join(message.split()))
