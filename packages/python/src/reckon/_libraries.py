"""What differs between array libraries: their streams, and how they allocate and export arrays."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from types import ModuleType
from typing import Any, Literal, TypeAlias, TypeVar, cast

import array_api_compat
import numpy as np

from . import _core
from ._plain import plain_array, refuse_units
from ._typing import Arguments, Array

HOST = -1
# DLPack's device types. Pinned memory is left out, since JAX would put its result on the GPU.
_ON_HOST = (1,)
_ON_GPU = (2, 13)

_Result = TypeVar("_Result")
Lend: TypeAlias = Callable[[int], object] | Literal[False]

quick_calls: dict[type, Callable[[str, Array, Arguments], Array]] = {np.ndarray: _core.run_on_plain}
"""For each type of array, a function that runs a call if it is a plain one, or returns None."""


class Library:
    """Any library that follows the array API standard.

    The standard has no current stream, so GPU work runs on the default stream, and the call waits.
    """

    options: Arguments = {"waits": True}  # noqa: RUF012
    """The core's options that every call on this library's arrays has."""

    def __init__(self, xp: ModuleType) -> None:
        self.xp: Any = xp
        self.dtypes = {
            name: getattr(self.xp, name) for name in _core.type_names if hasattr(self.xp, name)
        }
        self._names: dict[object, str] = {}

    def prepare(self, x: Array) -> Array:
        """Returns the array in a form that can be exported, or raises if it has none."""
        refuse_units(x)
        return x

    def type_name(self, dtype: object) -> str:
        """Returns the core's name for one of the library's types, or for what stands for one."""
        if dtype not in self._names:
            found = [name for name, own in self.dtypes.items() if dtype == own]
            if not found:
                with suppress(TypeError):
                    found = [np.dtype(cast(Any, dtype)).name]
            if not found or found[0] not in self.dtypes:
                raise TypeError(f"reckon: elements of type {dtype} are not supported")
            self._names[dtype] = found[0]
        return self._names[dtype]

    def device(self, x: Array) -> int:
        """Returns the number of the array's GPU, or HOST."""
        kind, number = x.__dlpack_device__()
        if kind not in _ON_HOST + _ON_GPU:
            raise ValueError("reckon: the array is neither in plain host memory nor on a CUDA GPU")
        return HOST if kind in _ON_HOST else int(number)

    def stream(self, device: int) -> int:
        return 0

    def export(self, x: Array, device: int, stream: int) -> object:
        """Returns what the core takes, and orders the stream after the work that makes x."""
        # To DLPack, the default stream is 1.
        return x.__dlpack__(stream=None if device == HOST else stream or 1, max_version=(1, 0))

    def empty(self, shape: Sequence[int], type_name: str, like: Array) -> Array:
        device = array_api_compat.device(like)
        return self.xp.empty(tuple(shape), dtype=self.dtypes[type_name], device=device)

    def scalar(self, number: complex, type_name: str, like: Array) -> Array:
        device = getattr(like, "device", None)
        return self.xp.asarray(number, dtype=self.dtypes[type_name], device=device)

    def can_write(self, given: Array, prepared: Array) -> bool:
        """Whether writing to what prepare() returned changes what it was given."""
        return given is prepared

    def finish(self, out: Array) -> Array:
        """Returns a result in the form that the library's own functions give."""
        return out

    def allocate(self, like: Array, shape: Sequence[int], type_number: int) -> tuple[Array, object]:
        """Returns an array for the core's results, and what the core takes for it."""
        out = self.empty(shape, _core.type_names[type_number], like)
        device = self.device(like)
        return out, self.export(out, device, 0 if device == HOST else self.stream(device))

    def compute(self, what: str, x: Array, arguments: Arguments) -> Array:
        """Returns the results in a new array."""
        return self.finish(self.run(what, x, arguments))

    def update(self, what: str, x: Array, arguments: Arguments) -> None:
        """Runs an operation that changes the argument `out`."""
        self.run(what, x, arguments)

    def run(self, what: str, x: Array, arguments: Arguments) -> Array:
        return self.in_core(x, arguments, partial(_core.run, what, x, self.allocate))

    def totals(
        self, x: Array, arguments: Arguments, has_squares: bool
    ) -> tuple[Sequence[int], bytes]:
        return self.in_core(x, arguments, partial(_core.totals_of, has_squares))

    def in_core(
        self,
        x: Array,
        arguments: Arguments,
        function: Callable[[object, Arguments, int, int, Lend], _Result],
    ) -> _Result:
        """Returns function(x, arguments, device, stream, lend), with every array exported."""
        device = self.device(x)
        stream = 0 if device == HOST else self.stream(device)

        def attempt(lend: Lend) -> _Result:
            exported = {**arguments, **self.options}
            for name in ("y", "where", "add", "out"):
                if arguments.get(name) is not None:
                    exported[name] = self.export(arguments[name], device, stream)
            return function(self.export(x, device, stream), exported, device, stream, lend)

        try:
            return attempt(False)
        except MemoryError:
            if device == HOST:
                raise
        # Nothing has changed, and the results' memory is free again. The libraries' caches may hold
        # the rest of the card. What they cannot give back, x's own library can still lend.
        _empty_caches()
        lent: list[Array] = []

        def lend(size: int) -> object:
            lent.append(self.empty([size], "uint8", x))
            return self.export(lent[-1], device, stream)

        return attempt(lend)


def _empty_caches() -> None:
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
    if cupy := sys.modules.get("cupy"):
        cupy.get_default_memory_pool().free_all_blocks()


class NumPy(Library):
    def prepare(self, x: Array) -> Array:
        if type(x) is not np.ndarray:
            x = plain_array(x)
        # The core knows one byte order, and counts strides in whole elements.
        if not (x.dtype.isnative and x.flags.aligned) or (
            x.dtype.kind == "c" and any(stride % x.itemsize for stride in x.strides)
        ):
            x = x.astype(x.dtype.newbyteorder("="))
        return x

    def device(self, x: Array) -> int:
        return HOST

    def export(self, x: Array, device: int, stream: int) -> object:
        return x

    def empty(self, shape: Sequence[int], type_name: str, like: Array) -> Array:
        return np.empty(shape, type_name)

    def can_write(self, given: Array, prepared: Array) -> bool:
        is_same = isinstance(given, np.ndarray) and (
            given.size == 0 or np.may_share_memory(given, prepared)
        )
        return is_same and bool(prepared.flags.writeable)

    def finish(self, out: Array) -> Array:
        return out if out.ndim else out[()]


class CuPy(Library):
    options: Arguments = {}  # noqa: RUF012

    def __init__(self, xp: ModuleType) -> None:
        import cupy

        super().__init__(xp)
        self._cupy = cupy

    def prepare(self, x: Array) -> Array:
        return x if type(x) is self._cupy.ndarray else super().prepare(x)

    def device(self, x: Array) -> int:
        return int(x.device.id)

    def stream(self, device: int) -> int:
        return int(self._cupy.cuda.get_current_stream(device).ptr)

    def export(self, x: Array, device: int, stream: int) -> object:
        return x.__dlpack__(stream=-1)  # the work is on CuPy's own stream, so it needs no ordering

    def empty(self, shape: Sequence[int], type_name: str, like: Array) -> Array:
        with like.device:
            return self._cupy.empty(shape, type_name)

    def allocate(self, like: Array, shape: Sequence[int], type_number: int) -> tuple[Array, object]:
        out = self.empty(shape, _core.type_names[type_number], like)
        return out, out.data.ptr


class _With64Bits:
    """JAX's functions, which would otherwise cut a 64-bit result to 32 bits by default."""

    def __init__(self, xp: ModuleType, jax: ModuleType) -> None:
        self._xp = xp
        self._jax = jax

    def __getattr__(self, name: str) -> Callable[..., Array]:
        def call(*arguments: object, **options: object) -> Array:
            with self._jax.enable_x64(True):
                return getattr(self._xp, name)(*arguments, **options)

        return call


class Jax(Library):
    def __init__(self, xp: ModuleType) -> None:
        import jax

        super().__init__(xp)
        self._jax = jax
        self.xp = _With64Bits(self.xp, jax)

    def prepare(self, x: Array) -> Array:
        if isinstance(x, self._jax.core.Tracer):
            raise TypeError(
                "reckon: JAX cannot trace this call; make it outside jit, grad and vmap"
            )
        return x

    def empty(self, shape: Sequence[int], type_name: str, like: Array) -> Array:
        return self.xp.copy(super().empty(shape, type_name, like))  # which nothing else shares

    def can_write(self, given: Array, prepared: Array) -> bool:
        return False


_by_type: dict[type, Library] = {}


def library_of(x: Array) -> Library:
    kind = type(x)
    if kind not in _by_type:
        if array_api_compat.is_torch_array(x):
            from ._tensors import TORCH

            _by_type[kind] = TORCH
        elif array_api_compat.is_cupy_array(x):
            _by_type[kind] = CuPy(array_api_compat.array_namespace(x))
        elif array_api_compat.is_jax_array(x):
            _by_type[kind] = Jax(array_api_compat.array_namespace(x))
        elif (
            hasattr(x, "__array_namespace__")
            and hasattr(x, "__dlpack__")
            and not isinstance(x, np.ndarray)
        ):
            _by_type[kind] = Library(array_api_compat.array_namespace(x))
        else:
            _by_type[kind] = _by_type[np.ndarray]
    return _by_type[kind]


_by_type[np.ndarray] = NumPy(array_api_compat.array_namespace(np.empty(0)))
