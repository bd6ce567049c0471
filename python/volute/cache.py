"""Files that are kept between processes, in the user's cache folder.

An entry is its contents and then their SHA-256, under the hash of all that they depend on. It is
written under another name and then renamed, so no process sees half of one, and none needs a lock.
"""

import contextlib
import hashlib
import json
import os
import re
import stat
import tempfile
import warnings
from pathlib import Path

#: Entries of another format are in another folder.
_FORMAT = "v1"
_DEFAULT_BYTES = 256 << 20
_CHECKSUM_BYTES = 32
_OWN_NAME = re.compile(r"[0-9a-f]{64}\.\w+|\w+\.draft")


def key_of(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def identity_of(file: str | Path) -> tuple[str, int, int]:
    """What changes when a program is replaced."""
    path = Path(file).resolve()
    status = path.stat()
    return str(path), status.st_size, status.st_mtime_ns


def _capacity() -> int:
    text = os.environ.get("VOLUTE_CACHE_BYTES") or str(_DEFAULT_BYTES)
    if not text.isdecimal():
        raise ValueError(
            f"VOLUTE_CACHE_BYTES is '{text}'; give a number of bytes, or 0 for no cache"
        )
    return int(text)


def _folder() -> Path | None:
    """None if there is to be no cache, or can be none that only this user controls."""
    if _capacity() == 0:
        return None
    try:
        caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        folder = Path(os.environ.get("VOLUTE_CACHE_DIR") or caches / "volute").absolute() / _FORMAT
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        own, parent = folder.lstat(), folder.parent.stat()
        # Whoever can rename the folder can put code in its place.
        open_to_others = parent.st_mode & 0o022 and not parent.st_mode & stat.S_ISVTX
        replaceable = open_to_others or parent.st_uid not in (0, os.geteuid())
        if own.st_uid != os.geteuid() or own.st_mode & 0o077 or replaceable:
            raise PermissionError(f"other users can reach {folder}")
    except (OSError, RuntimeError) as failure:
        warnings.warn(f"Volute keeps no cache: {failure}. Set VOLUTE_CACHE_DIR.", stacklevel=1)
        return None
    return folder


def find(name: str) -> bytes | None:
    """The contents of an entry, unless it is missing or damaged."""
    folder = _folder()
    if folder is None:
        return None
    file = folder / name
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    contents = stored[:-_CHECKSUM_BYTES]
    if hashlib.sha256(name.encode() + contents).digest() != stored[-_CHECKSUM_BYTES:]:
        return None
    with contextlib.suppress(OSError):
        os.utime(file)
    return contents


def store(name: str, contents: bytes) -> None:
    """A cache that cannot be written is no error."""
    folder = _folder()
    if folder is None or len(contents) + _CHECKSUM_BYTES > _capacity():
        return
    with contextlib.suppress(OSError):
        handle, draft = tempfile.mkstemp(dir=folder, suffix=".draft")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(contents + hashlib.sha256(name.encode() + contents).digest())
            Path(draft).replace(folder / name)
        finally:
            Path(draft).unlink(missing_ok=True)
        _trim(folder)


def _trim(folder: Path) -> None:
    """Removes the entries that were used longest ago, until the rest fit."""
    entries = []
    for file in folder.iterdir():
        if not _OWN_NAME.fullmatch(file.name):
            continue
        with contextlib.suppress(OSError):
            status = file.stat()
            entries.append((status.st_mtime_ns, status.st_size, file))
    room = _capacity()
    for _, size, file in sorted(entries, reverse=True):
        room -= size
        if room < 0:
            with contextlib.suppress(OSError):
                file.unlink()
