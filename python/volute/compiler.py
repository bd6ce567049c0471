"""Builds generated C with the system's compiler."""

import contextlib
import ctypes
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from volute import cache
from volute._native import TemporaryFolder, Unavailable

_FLAGS = ["-O2", "-fPIC", "-fno-semantic-interposition", "-fvisibility=default"]
_OMP_PAUSE_SOFT = 1
_REMEDY = "hint: install one (on Debian or Ubuntu: apt install gcc libc6-dev), or name it in CC"


def _stop_threads_before_forks(library: ctypes.CDLL) -> None:
    """A child would wait for OpenMP's threads, which it does not inherit."""
    with contextlib.suppress(AttributeError):  # code that keeps to one thread has no runtime
        pause = library["omp_pause_resource_all"]
        os.register_at_fork(before=lambda: pause(_OMP_PAUSE_SOFT))


def _run(command: list[str], folder: str) -> None:
    """An exception, such as KeyboardInterrupt, ends the compiler and the programs that it runs."""
    with tempfile.TemporaryFile("w+", errors="replace", dir=folder) as log:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            # Unlike Popen.wait, this does not linger after Ctrl-C. The process is left to reap.
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        except ChildProcessError:  # SIGCHLD is ignored, and the process has ended
            pass
        except BaseException:
            os.killpg(process.pid, signal.SIGTERM)
            raise
        finally:
            status = process.wait()
        if status != 0:
            log.seek(0)
            raise subprocess.CalledProcessError(status, command, log.read())


class Compiler:
    """The one that CC names, with any flags that it holds, or else `cc`, `gcc` or `clang`."""

    def __init__(self, threaded: bool) -> None:
        words = shlex.split(os.environ.get("CC", ""))
        names = words[:1] or ["cc", "gcc", "clang"]
        program = next(filter(None, map(shutil.which, names)), None)
        if program is None:
            raise Unavailable(f"found no C compiler: tried {', '.join(names)}\n{_REMEDY}")
        self._command = [program, *words[1:], *_FLAGS]
        if threaded:
            self._command.append("-fopenmp")
        # A launcher such as ccache has the compiler as its argument.
        programs = filter(None, map(shutil.which, [program, *words[1:]]))
        self._identity = [self._command, [cache.identity_of(each) for each in programs]]

    def load(self, name: str, header: str, source: str) -> ctypes.CDLL:
        """The library of one function, from the cache if it is there. It is never unloaded."""
        library = self._loaded(name, header, source)
        _stop_threads_before_forks(library)
        return library

    def _loaded(self, name: str, header: str, source: str) -> ctypes.CDLL:
        entry = cache.key_of(header, source, self._identity) + ".so"
        if found := cache.find(entry):
            # Another process may remove it at any time.
            with contextlib.suppress(OSError):
                return ctypes.CDLL(str(found[0]))
        with self._built(name, header, source, entry, ["-shared", "-lm"]) as library:
            cache.store(entry, library.read_bytes())
            try:
                return ctypes.CDLL(str(library))
            except OSError as failure:
                raise Unavailable(
                    f"cannot load what the compiler built: {failure}\n"
                    "hint: CC must build for this machine, and TMPDIR must allow programs to run"
                ) from None

    def assembly(self, name: str, header: str, source: str) -> str:
        with self._built(name, header, source, "function.s", ["-S"]) as listing:
            return listing.read_text()

    @contextlib.contextmanager
    def _built(
        self, name: str, header: str, source: str, product: str, flags: list[str]
    ) -> Iterator[Path]:
        with TemporaryFolder() as folder:
            Path(folder, f"{name}.h").write_text(header)
            Path(folder, f"{name}.c").write_text(source)
            command = [*self._command, "-o", f"{folder}/{product}", f"{folder}/{name}.c", *flags]
            try:
                _run(command, folder)
                Path(folder, product).stat()
            except (OSError, subprocess.CalledProcessError) as failure:
                reason = getattr(failure, "output", None) or str(failure)
                raise Unavailable(
                    f"the C compiler does not work: {reason[:2000]}\n{_REMEDY}"
                ) from None
            yield Path(folder, product)
