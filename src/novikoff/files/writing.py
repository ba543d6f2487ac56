"""Write a file whole or not at all."""

import contextlib
import glob
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from novikoff.errors import InputError


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once the block has ended without an error."""
    try:
        in_place = Path(path).is_char_device() or Path(path).is_fifo()  # Such as /dev/null, which must not be replaced.
        with open(path, "wb") if in_place else _drafting(Path(path).resolve()) as file:
            yield file
    except BrokenPipeError:  # The reader has all that it wants, which is no fault.
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextlib.contextmanager
def _drafting(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".novikoff-{secrets.token_hex(6)}.tmp")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def require_writable(outputs: list[Path | None], inputs: list[Path]) -> None:
    """Refuse, before any work is done, an output that would destroy an input or cannot be written."""
    patterns = (glob.glob(str(path), recursive=True) for path in inputs if not path.exists())
    taken = [Path(path).resolve() for path in chain(map(str, inputs), *patterns)]
    for output in filter(None, outputs):
        target = output.resolve()
        used = any(target.is_relative_to(other) or _same_file(target, other) for other in taken)
        if used or (Path("-") in inputs and _is_standard_input(target)):
            raise InputError(f"Writing {output} would overwrite what this command also uses. Pick another name.")
        if target.is_dir() or not target.parent.is_dir():
            cause = "it is a folder" if target.is_dir() else "its folder does not exist"
            raise InputError(f"Cannot write {output}: {cause}.")
        taken.append(target)


def _same_file(first: Path, second: Path) -> bool:
    return first.is_file() and second.is_file() and first.samefile(second)


def _is_standard_input(path: Path) -> bool:
    try:
        return path.is_file() and os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
    except OSError:  # No file stands behind standard input.
        return False
