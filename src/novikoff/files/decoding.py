"""From a path to bytes and text, within the limits."""

import gzip
import io
import sys
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from novikoff.errors import InputError
from novikoff.files.options import MOST_UNPACKED_BYTES
from novikoff.text import shown

GZIP = b"\x1f\x8b"
_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
TOO_LARGE = f"The file unpacks to over {MOST_UNPACKED_BYTES / 2**30:g} GiB, which is the limit. Unpack it first."


def read_bytes(path: Path) -> bytes:
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
        if not data.startswith(GZIP):
            return data
        with gzip.open(io.BytesIO(data)) as file:
            if len(start := file.read(2**27)) < 2**27:
                return start
            file.seek(MOST_UNPACKED_BYTES)  # Measure before holding it all.
            if file.read(1):
                raise InputError(TOO_LARGE)
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {shown(path)}: {getattr(error, 'strerror', None) or error}.") from None


def as_utf8(data: bytes, encoding: str | None) -> bytes:
    found = from_bytes(
        data, cp_isolation=[encoding] if encoding else _USUAL_ENCODINGS, threshold=10, preemptive_behaviour=False
    ).best()
    if found is None or "\0" in str(found):
        raise InputError(
            f"The file is not text in {encoding or 'a usual encoding'}. Name its encoding with --encoding."
        )
    return str(found).encode()
