"""Write a file whole or not at all."""

import contextlib
import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from novikoff.proof.errors import InputError


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once the block has ended without an error."""
    if Path(path).is_char_device() or Path(path).is_fifo():  # Such as /dev/null, which must not be replaced.
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    draft = target.with_name(f".novikoff-{secrets.token_hex(6)}.tmp")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def require_writable(outputs: list[Path | None], inputs: list[Path]) -> None:
    """Refuse, before any work is done, an output that would destroy an input or cannot be written."""
    patterns = (glob.glob(str(path), recursive=True) for path in inputs if not path.exists())
    taken = [Path(path).resolve() for path in chain(map(str, inputs), *patterns)]
    for output in filter(None, outputs):
        target = output.resolve()
        for other in taken:
            if target == other or other in target.parents or _same_file(target, other):
                raise InputError(f"Writing {output} would overwrite what this command also uses. Pick another name.")
        if target.is_dir() or not target.parent.is_dir():
            cause = "it is a folder" if target.is_dir() else "its folder does not exist"
            raise InputError(f"Cannot write {output}: {cause}.")
        taken.append(target)


def _same_file(first: Path, second: Path) -> bool:
    return first.is_file() and second.is_file() and first.samefile(second)
