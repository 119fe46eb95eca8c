"""torch.distributed's collectives, as DistributedDataParallel uses them."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ._steps import run
from ._table import Formula, NoRuleError, are_whole, as_is, rule

as_is("""
    c10d::barrier c10d::broadcast c10d::send c10d::recv c10d::gather c10d::scatter c10d::allgather
    c10d::_allgather_base c10d::alltoall c10d::alltoall_base
""")

_REDUCTIONS = {0: "sum", 1: "mean", 3: "min", 4: "max"}  # by the number of the ReduceOp

_last_gathering: list[object] = []
"""Keeps Gloo's thread from being the one to free its work. That needs the interpreter, and aborts
the process if it is exiting."""


@rule("c10d::allreduce", unless=lambda tensors, *_: are_whole(*tensors), takes_operator=True)
def _all_reduce(
    operator: Formula, tensors: Sequence[Tensor], group: Any, reduction: Any, *options: object
) -> Any:
    """Gathers every rank's tensor first, since each back end adds in an order of its own."""
    if reduction.op() not in _REDUCTIONS or len(tensors) != 1:
        raise NoRuleError("a reduction other than the sum, mean, minimum or maximum of one tensor")
    (x,) = tensors
    ranks = torch.distributed.ProcessGroup.unbox(group)
    parts = x.new_empty(ranks.size(), *x.shape)
    gathering = ranks.allgather([list(parts)], [x.contiguous()])
    gathering.wait()
    x.copy_(run(_REDUCTIONS[reduction.op()], parts, axis=0))
    if not x.is_cuda:
        parts.untyped_storage().resize_(0)  # which the work would otherwise hold
        _last_gathering[:] = [gathering]
    done: torch.futures.Future[Sequence[Tensor]] = torch.futures.Future(
        devices=[x.device] if x.is_cuda else None
    )
    done.set_result(tensors)
    work = torch._C._distributed_c10d._create_work_from_future(done)  # type: ignore[attr-defined]
    return tensors, work.boxed()
