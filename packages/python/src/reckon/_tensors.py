"""PyTorch's tensors.

The core reads and writes memory directly, which PyTorch cannot see. That is right for an ordinary
call. While anything records or intercepts operations, a call goes through the operator reckon::run.
"""

from collections.abc import Sequence

import array_api_compat.torch
import torch
from torch.autograd import forward_ad
from torch.utils._device import DeviceContext

from . import _core
from ._libraries import Library, quick_calls
from ._operator import refuse_derivatives, run_operator
from ._plain import refuse_units
from ._typing import Arguments, Array

_LARGEST_FLOAT16 = 65504
_ORDINARY = (torch.Tensor, torch.nn.Parameter, type(None))
_RECORDERS = (
    torch._C._is_tracing,
    torch._C._len_torch_dispatch_stack,
    torch._C._are_functorch_transforms_active,
)


def _is_recorded() -> bool:
    """Whether a compiler, a tracer or a transform is at work, or a mode that sees operators."""
    return torch.compiler.is_compiling() or any(is_active() for is_active in _RECORDERS)


def _only_sets_device() -> bool:
    """Whether the one function mode is a default device, which has no need to see a call."""
    stack = torch._C._len_torch_function_stack()
    return stack == 1 and type(torch._C._get_function_stack_at(0)) is DeviceContext


def _is_watched(x: Array, arguments: Arguments) -> bool:
    """Whether anything must see the call, as a subclass or a mode must."""
    tensors = (x, *[arguments.get(name) for name in ("y", "where", "add", "out")])
    return (
        _is_recorded()
        or any(type(each) not in _ORDINARY for each in tensors)
        or (torch._C._is_torch_function_mode_enabled() and not _only_sets_device())
    )


class Torch(Library):
    # PyTorch has hardly any arithmetic for uint64, and its own sums are int64.
    options: Arguments = {"prefers_signed": True}  # noqa: RUF012

    def prepare(self, x: Array) -> Array:
        may_have_derivatives = x.requires_grad or forward_ad._current_level >= 0
        # Under torch.func, the operator checks each level.
        if may_have_derivatives and not torch._C._are_functorch_transforms_active():
            refuse_derivatives(x)
        if type(x) is not torch.Tensor:
            if torch.masked.is_masked_tensor(x):
                raise TypeError(
                    "reckon: the tensor has a mask; pass its data, and the mask as `where`"
                )
            refuse_units(x)
        if x.layout != torch.strided or x.is_nested:
            raise TypeError("reckon: the tensor is sparse or nested; pass a dense one")
        if torch.compiler.is_compiling():  # the dispatcher then does the rest
            return x
        if x._is_zerotensor():  # a gradient that is known to be zero, and has no memory
            return torch.zeros(x.shape, dtype=x.dtype, device=x.device)
        # DLPack would not see a conjugation or a negation that PyTorch has put off.
        return x.resolve_conj().resolve_neg() if x.is_conj() or x.is_neg() else x

    def device(self, x: Array) -> int:
        if not (x.is_cuda or x.is_cpu):
            raise ValueError(
                f"reckon: the tensor is on {x.device}, and not the CPU or a CUDA device"
            )
        return int(x.get_device())

    def stream(self, device: int) -> int:
        return torch._C._cuda_getCurrentRawStream(device)

    def export(self, x: Array, device: int, stream: int) -> object:
        return torch._C._to_dlpack(x)

    def empty(self, shape: Sequence[int], type_name: str, like: Array) -> Array:
        return like.new_empty(shape, dtype=self.dtypes[type_name])

    def scalar(self, number: complex, type_name: str, like: Array) -> Array:
        # full does not wait for a GPU, but it refuses a number that rounds down to the largest.
        if type(number) is not complex and abs(number) <= _LARGEST_FLOAT16:
            return torch.full((), number, dtype=self.dtypes[type_name], device=like.device)
        return super().scalar(number, type_name, like)

    def allocate(self, like: Array, shape: Sequence[int], type_number: int) -> tuple[Array, object]:
        out = self.empty(shape, _core.type_names[type_number], like)
        return out, out.data_ptr()

    def compute(self, what: str, x: Array, arguments: Arguments) -> Array:
        if _is_watched(x, arguments):
            return run_operator(what, x, arguments)
        return self.run(what, x, arguments)

    def totals(
        self, x: Array, arguments: Arguments, has_squares: bool
    ) -> tuple[Sequence[int], bytes]:
        if _is_recorded() and not torch.compiler.is_compiling():  # which breaks its graph here
            raise RuntimeError("reckon: totals are not a tensor, so PyTorch cannot record them")
        return super().totals(x, arguments, has_squares)

    def update(self, what: str, x: Array, arguments: Arguments) -> None:
        out = arguments["out"]
        # PyTorch's own operations raise for this only after they have written.
        is_open = torch.compiler.is_compiling() or torch.is_inference_mode_enabled()
        if not is_open and out.is_inference():
            raise RuntimeError(
                "reckon: an inference tensor can be changed only under torch.inference_mode(); "
                "pass a clone of it"
            )
        if _is_watched(x, arguments):
            out.copy_(run_operator(what, x, arguments))
        else:
            self.run(what, x, arguments)
            torch.autograd.graph.increment_version(out)


def _call_quickly(what: str, x: Array, arguments: Arguments) -> Array:
    if torch.compiler.is_compiling() or forward_ad._current_level >= 0:
        return None
    try:
        out = _PLAIN.run(what, x, arguments)
        if out is None and _only_sets_device():
            with torch._C.DisableTorchFunction():
                return _PLAIN.run(what, x, arguments)
        return out
    except MemoryError:
        return None  # the general way makes room, and tries again


TORCH = Torch(array_api_compat.torch)

if hasattr(torch.Tensor, "__dlpack_c_exchange_api__"):  # from PyTorch 2.10
    _PLAIN = _core.PlainTensors(
        torch, (*_RECORDERS, torch._C._is_torch_function_mode_enabled), False
    )
    quick_calls[torch.Tensor] = _call_quickly
