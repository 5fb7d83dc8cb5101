"""A file appears whole or not at all, and takes another's place only where that was asked for."""

import ctypes
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from xlregress.errors import UserError


class FileExists(UserError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} exists. Give another name, or --force to replace it.",
            f"{path} はすでにあります。別の名前にするか、上書きするには --force を付けてください。",
        )


@contextmanager
def saving(path: Path, replace: bool) -> Iterator[BinaryIO]:
    """A file to write, which becomes `path` once the block has ended well. A replaced file's permissions stay."""
    target = Path(os.path.realpath(path)) if replace else path  # A link stays a link.
    unfinished = target.with_name(f".xlregress-{uuid.uuid4().hex}.tmp")
    try:
        with unfinished.open("xb") as file:
            if replace and sys.platform != "win32" and target.is_file():
                _copy_permissions(target, unfinished)  # Before there is anything in it to read.
            yield file
        if not replace:
            target.touch(exist_ok=False)  # Claims the name in one step, also on a disk that has no hard links.
        if sys.platform == "win32" and target.is_file():
            # Unlike a rename, this keeps the file's access list.
            if not ctypes.windll.kernel32.ReplaceFileW(str(target), str(unfinished), None, 0, None, None):
                raise ctypes.WinError()
        else:
            unfinished.replace(target)
    except FileExistsError:
        raise FileExists(path) from None
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        unfinished.unlink(missing_ok=True)


def _copy_permissions(source: Path, target: Path) -> None:
    """Only root may give a file away, but anyone may keep a group that they belong to."""
    status = source.stat()
    with suppress(OSError):
        os.chown(target, -1, status.st_gid)
        os.chown(target, status.st_uid, -1)
    shutil.copystat(source, target)  # With its access list. Writing renews the time.
