"""No tensor is read or written behind PyTorch's back: a call is right, or it is refused."""

import io

import pytest
import reckon

torch = pytest.importorskip("torch")
ours = pytest.importorskip("reckon.torch")

from torch._subclasses.fake_tensor import FakeTensorMode  # noqa: E402
from torch.autograd import forward_ad  # noqa: E402
from torch.fx.experimental.proxy_tensor import make_fx  # noqa: E402
from torch.utils._python_dispatch import TorchDispatchMode  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore:.*torch.jit")
needs_torchscript = pytest.mark.skipif(
    not hasattr(torch.jit, "trace"), reason="this PyTorch has no TorchScript"
)


def every_kind_of_call(x, keys):
    out = torch.ones_like(x[:2])
    reckon.scatter_add(out, keys, x)
    noise = torch.zeros_like(x)
    reckon.random_numbers(2**64 - 1).fill_normal(noise, 3)
    return (
        out,
        reckon.sum(x),
        noise,
        reckon.exp(x),
        reckon.atan2(x[0], x),
        reckon.pow(x, 3),
        reckon.log_softmax(x, 1),
        reckon.logsumexp(x, 0, where=x > 0),
        reckon.var(x, 1, correction=1, keepdims=True),
        reckon.nanargmax(x, 0),
        reckon.vector_norm(x, ord=1),
        reckon.weighted_mean(x, keys, 0),
        reckon.cumulative_sum(x, 0, dtype=torch.float64, include_initial=True),
        reckon.move_max(x, 2),
        reckon.matmul(x, x.T, add=x[:, 0]),
        reckon.matmul(x[None], x[0]),
        reckon.group_mean(x, keys, 2),
        ours.index_add(out, keys, x),
    )


def inputs(seed, rows=4, device="cpu"):
    x = torch.randn(rows, 3, generator=torch.Generator().manual_seed(seed))
    return x.to(device), ((torch.arange(rows) + seed) % 2).to(device)


def assert_same(got, expected):
    torch.testing.assert_close(tuple(got), tuple(expected), rtol=0, atol=0)


class Calls(torch.nn.Module):
    def forward(self, x, keys):
        return every_kind_of_call(x, keys)


RECORDERS = {
    "make_fx": lambda given: make_fx(every_kind_of_call)(*given),
    "fake": lambda given: make_fx(every_kind_of_call, tracing_mode="fake")(*given),
    "pre_dispatch": lambda given: make_fx(every_kind_of_call, pre_dispatch=True)(*given),
    "jit": lambda given: torch.jit.trace(every_kind_of_call, given),
    "export": lambda given: torch.export.export(Calls(), given).module(),
    "compile": lambda given: torch.compile(every_kind_of_call, backend="aot_eager"),
}


@pytest.mark.parametrize(
    "recorder",
    [pytest.param(each, marks=[needs_torchscript] * (each == "jit")) for each in RECORDERS],
)
def test_a_recording_computes_afresh(recorder, torch_device):
    recorded = RECORDERS[recorder](inputs(0, device=torch_device))
    for seed in (1, 2):
        given = inputs(seed, device=torch_device)
        assert_same(recorded(*given), every_kind_of_call(*given))


@needs_torchscript
def test_a_saved_trace_takes_other_shapes():
    def calls(x):
        return reckon.sum(x), reckon.mean(x, 1), reckon.move_sum(x, 2, 0), reckon.vecdot(x, x[0])

    file = io.BytesIO()
    torch.jit.save(torch.jit.trace(calls, inputs(0)[0]), file)
    x = inputs(1, rows=7)[0]
    assert_same(torch.jit.load(io.BytesIO(file.getvalue()))(x), calls(x))


@needs_torchscript
def test_a_trace_never_freezes_a_size():
    for call in (
        lambda x: reckon.move_sum(x, x.shape[0]),
        lambda x: reckon.group_sum(x, x.long(), x.shape[0]),
        lambda x: reckon.sum(x, x.shape[0] - 3),
    ):
        with pytest.raises(RuntimeError, match="freeze"):
            torch.jit.trace(call, torch.ones(3))


def test_a_traced_gradient():
    def gradient(x, keys):
        x = x.detach().requires_grad_()
        return torch.autograd.grad(ours.index_select(x, keys).square().sum(), x)

    assert_same(make_fx(gradient)(*inputs(0))(*inputs(1)), gradient(*inputs(1)))


def test_modes_and_subclasses_see_the_call():
    seen = []

    class Log(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, arguments=(), options=None):
            seen.append(str(function))
            return function(*arguments, **(options or {}))

    class Image(torch.Tensor):
        pass

    class Length(torch.Tensor):
        unit = "km"

    x, keys = inputs(0)
    expected = every_kind_of_call(x, keys)
    with Log():
        assert_same(every_kind_of_call(x, keys), expected)
    assert "reckon.run.default" in seen
    with FakeTensorMode() as mode:
        fakes = every_kind_of_call(mode.from_tensor(x), mode.from_tensor(keys))
    assert [(t.shape, t.dtype) for t in fakes] == [(t.shape, t.dtype) for t in expected]
    total = reckon.sum(x.as_subclass(Image))
    assert (type(total), total.item()) == (Image, expected[1].item())
    with pytest.raises(TypeError, match="unit km"):
        reckon.sum(x.as_subclass(Length))


def test_a_default_device_changes_nothing(torch_device, monkeypatch):
    x, keys = inputs(0, device=torch_device)
    expected = every_kind_of_call(x, keys)
    with torch.device("meta"):
        assert_same(every_kind_of_call(x, keys), expected)
        monkeypatch.delattr("reckon._tensors.run_operator")  # which is ten times slower
        assert_same(every_kind_of_call(x, keys), expected)


def test_a_tangent_is_never_dropped():
    x, keys = inputs(0)
    recorded = make_fx(lambda t: reckon.sum(t))(x)
    out = torch.zeros(2, 3)
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(x, torch.ones_like(x))
        for call in (
            lambda: reckon.sum(dual),
            lambda: reckon.vecdot(x, dual),
            lambda: reckon.scatter_add(out, keys, dual),
            lambda: recorded(dual),
        ):
            with pytest.raises(RuntimeError, match="tangent"):
                call()
        with pytest.raises(NotImplementedError, match="jvp"):
            ours.index_add(out, keys, dual)
        assert reckon.sum(dual.detach()) == reckon.sum(x)
    assert not out.any()


@pytest.mark.filterwarnings("ignore:Attempted to insert a get_attr")
def test_transforms():
    x, keys = inputs(0)
    for call in (
        lambda: torch.func.grad(reckon.sum)(x),
        lambda: torch.func.jvp(reckon.sum, (x,), (x,)),
        lambda: torch.func.jvp(torch.func.vmap(reckon.sum), (x,), (x,)),
        lambda: torch.func.grad(lambda t: torch.func.vmap(reckon.sum)(t).sum())(x),
        lambda: torch.func.jvp(
            lambda t: torch.func.jvp(lambda u: u * reckon.sum(t), (x,), (x,)), (x,), (x,)
        ),
        lambda: torch.func.linearize(reckon.sum, x),
    ):
        with pytest.raises(RuntimeError, match="reckon"):
            call()

    def scaled(t):  # the calls see only constants
        return t * reckon.sum(x) * ours.index_add(x[:2], keys, x).sum()

    _, linear = torch.func.linearize(scaled, x)
    assert_same([linear(x), linear(x)], [scaled(x)] * 2)
    assert_same(torch.func.vmap(reckon.sum)(x), reckon.sum(x, 1))
    assert_same(torch.func.functionalize(reckon.sum)(x, 1), reckon.sum(x, 1))
    assert_same(torch.func.vmap(lambda t: t * reckon.sum(x))(x), x * reckon.sum(x))
    assert_same(torch.func.grad(lambda t: t.sum() * reckon.sum(x))(x), reckon.sum(x).expand(4, 3))


def test_a_gradient_with_no_memory(torch_device):
    def second_derivative(select):
        x = torch.tensor([1.0, -2, 3], device=torch_device, requires_grad=True)
        index = torch.tensor([0, 1, 1], device=torch_device)
        loss = torch.cat([select(x, index)] * 2).abs().sum()
        (first,) = torch.autograd.grad(loss, x, create_graph=True)
        return first, *torch.autograd.grad(first.sum(), x)

    expected = second_derivative(lambda x, index: torch.index_select(x, 0, index))
    assert_same(second_derivative(ours.index_select), expected)
    zeros = torch._efficientzerotensor(3, device=torch_device)
    assert reckon.sum(zeros).item() == 0
    with pytest.raises(TypeError, match="cannot write"):
        reckon.scatter_add(zeros, [0], torch.ones(1, device=torch_device))


def test_inference_tensors(torch_device):
    one = torch.ones(1, device=torch_device)
    with torch.inference_mode():
        out = torch.zeros(2, device=torch_device)
        reckon.scatter_add(out, [0], one)
    with pytest.raises(RuntimeError, match="reckon: an inference tensor"):
        reckon.scatter_add(out, [1], one)
    assert (out.tolist(), reckon.sum(out).item()) == ([1, 0], 1)


def test_a_compiled_weighted_mean_follows_its_axis():
    x, weights = torch.arange(9.0).reshape(3, 3), torch.tensor([1.0, 2, 5])
    torch.compiler.reset()
    compiled = torch.compile(
        reckon.weighted_mean, backend="aot_eager", dynamic=True, fullgraph=True
    )
    for axis in (0, 1, -1, 0):
        assert torch.equal(compiled(x, weights, axis), reckon.weighted_mean(x, weights, axis))


def test_options_under_the_compiler():
    def calls(x, keys):
        return (
            reckon.nanstd(x, 1, ddof=0.5, where=x > 1, dtype=torch.float64),
            reckon.group_mean(x, keys, 2, axis=1, omit_nan=True),
            reckon.group_count(keys, 3),
            reckon.move_max(x, 2, min_count=1),
        )

    x, keys = torch.arange(12.0).reshape(3, 4), torch.tensor([1, -1, 0, 1])
    compiled = torch.compile(calls, backend="aot_eager", fullgraph=True)
    for got, expected in zip(compiled(x, keys), calls(x, keys), strict=True):
        assert torch.equal(got, expected)


def test_a_view_of_a_gradient_that_has_no_memory():
    a = torch.ones(8, requires_grad=True)
    (zeros,) = torch.autograd.grad(torch.sgn(a).sum(), a)
    assert [reckon.sum(zeros[2:]).item() for _ in range(2)] == [0, 0]
