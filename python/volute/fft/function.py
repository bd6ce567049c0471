"""A transform of `volute.fft`: what a call does while it has no plan."""

import time
import types
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from volute import _native
from volute.arguments import without_iterators
from volute.dispatch import Memory, place_of
from volute.fft.job import Job
from volute.fft.ledger import Shape, ledger
from volute.fft.libraries import Library, deliver
from volute.fft.problem import Call, Kind, problem_of
from volute.layout import Array, Description

#: What the checks raise for a call that is not valid.
_BAD_INPUT = ValueError, TypeError, RuntimeError, OverflowError

#: In NumPy's signatures.
_PLACE_OF_OUT = 4

_memory = Memory()


class Function(_native.Dispatcher):
    def __init__(self, name: str, module: str, bind: Callable[..., Call], library: Library) -> None:
        """It has the signature of `bind`."""
        # Python's messages for bad arguments have the name of the function that binds them.
        self._bind = types.FunctionType(bind.__code__, bind.__globals__, name, bind.__defaults__)
        self._bind.__kwdefaults__ = bind.__kwdefaults__
        self._bind.__qualname__ = self.__qualname__ = self.__name__ = name
        self.__wrapped__ = self._bind
        self.__module__ = module
        self._kind = Kind.of(name)
        self._library = library
        self._can_wait = library.has(self._kind)
        self._plans = _memory.plans
        self._default_workers = library.workers  # type: ignore[method-assign]

    if TYPE_CHECKING:

        def __call__(self, *args: Any, **kwargs: Any) -> Any: ...

    def __repr__(self) -> str:
        return f"<Volute's function {self.__module__}.{self.__name__}>"

    def __reduce__(self) -> str:
        return self.__name__

    def _miss(self, key: bytes | None, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if key is None:
            args, kwargs = without_iterators(args, kwargs)
        if not args:
            for name in filter(kwargs.__contains__, self._library.names_of_input):
                return self(kwargs[name], **_without(name, kwargs))
        if (
            len(args) == _PLACE_OF_OUT + 1
            and self._kind.is_fourier
            and isinstance(args[-1], np.ndarray)
        ):
            return self(*args[:-1], out=args[-1], **kwargs)
        call = self._bind(*args, **kwargs)
        x, out = call.x, call.out
        if not self._library.leaves_to_volute(self._kind, call):
            return self._library.compute(self.__name__, call, args, kwargs)
        if not _native.is_plain(x):
            if (plain := self._library.converted(x)) is None:
                return self._library.compute(self.__name__, call, args, kwargs)
            return self(plain, *args[1:], **kwargs)
        if out is not None and not (_native.is_plain(out) and not np.may_share_memory(x, out)):
            return deliver(self(*args, **_without("out", kwargs)), out)

        shape = ledger.shape_of(key)
        if shape.job is None and self._is_due(shape, x):
            self._look_at(shape, call)
        if (job := shape.job) is not None and not job.fits_out:
            return deliver(self(*args, **_without("out", kwargs)), out)
        if job is not None and self._is_due(shape, x):
            try:
                description = _compiled(shape, job)
            except (ValueError, RuntimeError) as error:
                if not self._can_wait:
                    raise
                # It is past a limit, or this machine lacks something. Anything else is a bug.
                if not isinstance(error, ValueError | _native.Unavailable):
                    warnings.warn(f"Volute cannot compile {job.requests}: {error}", stacklevel=2)
                shape.decline()
            else:
                places = 0, place_of("out", args, kwargs)
                return _memory.run_and_keep(key, description, (x, out), places, job.prepare)
        start = time.perf_counter()
        y = self._library.compute(self.__name__, call, args, kwargs)
        shape.account.seconds += time.perf_counter() - start
        return y

    def _is_due(self, shape: Shape, x: Array) -> bool:
        return not shape.is_declined and (
            ledger.compiles_at_once
            or not self._can_wait
            or shape.account.has_paid(x.size)
            or (shape.job is not None and shape.job.has_code_in(_memory))
        )

    def _look_at(self, shape: Shape, call: Call) -> None:
        try:
            problem = problem_of(self._kind, call)
        except _BAD_INPUT:
            return shape.decline()
        if not problem.sizes:
            return shape.decline()
        # A smaller call has the same key whatever the default is.
        is_large = call.x.size >= _native.fewest_threaded_values
        workers = problem.workers or (self._default_workers() if is_large else 1)
        order = self._library.order_of_output(call.x)
        return ledger.assign(shape, Job(problem, call.x, call.out, order, workers))


def _compiled(shape: Shape, job: Job) -> Description:
    if job.has_code_in(_memory):
        return job.compiled(_memory)
    # Other threads go on without the code, and do not make it too.
    shape.account.pay()
    start = time.perf_counter()
    description = job.compiled(_memory)
    ledger.note_compiling(job, time.perf_counter() - start)
    return description


def _without(name: str, kwargs: dict[str, Any]) -> dict[str, Any]:
    return {other: value for other, value in kwargs.items() if other != name}
