"""What reproducible() promises of whole programs, and what it refuses."""

import io
import os
import runpy
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest
import reckon
from modes import differing_bits, tensors_in, torch
from reckon.torch import reproducible
from torch import nn
from torch.utils.checkpoint import checkpoint

EXAMPLES = Path(__file__).parent.parent / "examples"
HASHES = {"GPT": "a2c7a8dfabed9a1f", "CNN": "d594bf044cd32339", "graph": "400cfec7c59b3a3e"}
DTYPES = [torch.float32, torch.float64, torch.bfloat16]


def test_the_examples_train_to_the_published_hashes(torch_device):
    models = runpy.run_path(str(EXAMPLES / "same_weights.py"))
    graph = runpy.run_path(str(EXAMPLES / "graph_network.py"))
    trainers = {"GPT": models["train_gpt"], "CNN": models["train_cnn"], "graph": graph["train"]}
    manual = (EXAMPLES.parents[2] / "docs" / "pytorch.md").read_text()
    for name, train in trainers.items():
        outcome = reproducible()(train)(torch_device)
        assert outcome.last_loss < outcome.first_loss / 4
        assert outcome.weights == HASHES[name]
        assert outcome.weights in manual


@pytest.mark.parametrize(
    ("example", "names"), [("same_weights", "GPT CNN"), ("graph_network", "graph")]
)
def test_the_hashes_with_no_vector_instructions_and_one_thread(example, names):
    plain = {"ATEN_CPU_CAPABILITY": "default", "OMP_NUM_THREADS": "1", "RECKON_NUM_THREADS": "1"}
    printed = subprocess.check_output(
        [sys.executable, EXAMPLES / f"{example}.py"],
        env={**os.environ, **plain, "CUDA_VISIBLE_DEVICES": ""},
        text=True,
    )
    assert all(HASHES[name] in printed for name in names.split())


def small_model(device, dtype, dropout=0.1):
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(8, 2, 16, dropout, batch_first=True)
    model = nn.Sequential(nn.Linear(5, 8), layer, nn.RMSNorm(8), nn.Tanh()).to(device, dtype)
    return model, torch.randn(3, 6, 5, device=device, dtype=dtype, requires_grad=True)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_checkpoints_give_the_bits_of_the_cpu(dtype, torch_device):
    @reproducible()
    def gradients(device, call):
        model, x = small_model(device, dtype)
        call(model, x).square().sum().backward()
        return [x.grad, *(each.grad for each in model.parameters())]

    expected = gradients("cpu", nn.Module.__call__)
    for call in (
        nn.Module.__call__,
        lambda model, x: checkpoint(model, x, use_reentrant=False),
        lambda model, x: checkpoint(model, x, use_reentrant=True),
    ):
        assert differing_bits(gradients(torch_device, call), expected) == 0


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("context", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_a_sample_does_not_depend_on_its_batch_or_layout(context, dtype, torch_device):
    with reproducible():
        model, x = small_model("cpu", dtype)
        expected = model.eval()(x)[1]
        model, x = model.to(torch_device), x.to(torch_device)
        with context():
            strided = x.permute(2, 1, 0).contiguous().permute(2, 1, 0)
            found = [model(x)[1], model(x[1:2])[0], model(x[1]), model(strided)[1]]
    assert differing_bits(found, [expected] * 4) == 0


@pytest.mark.filterwarnings("ignore:LSTM with projections")
@pytest.mark.parametrize(
    "make",
    [
        partial(nn.LSTM, num_layers=2, bidirectional=True),
        partial(nn.LSTM, bias=False, proj_size=2),
        partial(nn.GRU, num_layers=2),
        partial(nn.RNN, bidirectional=True, nonlinearity="relu"),
        nn.RNN,
    ],
)
def test_recurrent_layers(make, torch_device):
    torch.manual_seed(0)
    model, batch = make(3, 4, batch_first=True), torch.randn(3, 5, 3)

    def results(device):
        x = batch.to(device)
        packed = nn.utils.rnn.pack_padded_sequence(x, [4, 5, 2], True, enforce_sorted=False)
        found = [each for each in tensors_in([model.to(device)(x), model(packed)]) if each.grad_fn]
        loss = sum(each.sin().sum() for each in found)
        return found, torch.autograd.grad(loss, list(model.parameters()))

    native = results("cpu")
    with reproducible():
        ours = results("cpu")
        assert differing_bits(results(torch_device), ours) == 0
        assert differing_bits(model(batch[1].to(torch_device))[0], ours[0][0][1]) == 0
    torch.testing.assert_close(ours, native)


@pytest.mark.parametrize("kind", [nn.LSTMCell, nn.GRUCell, nn.RNNCell])
def test_recurrent_cells(kind, torch_device):
    torch.manual_seed(0)
    cell, x = kind(3, 4), torch.randn(2, 3)
    native = cell(x, cell(x))
    with reproducible():
        ours = cell(x, cell(x))
        cell, x = cell.to(torch_device), x.to(torch_device)
        assert differing_bits(cell(x, cell(x)), ours) == 0
    torch.testing.assert_close(ours, native)


def test_an_exported_model_has_the_models_bits():
    torch.manual_seed(0)
    model, x = nn.Linear(8, 8), torch.randn(6, 3, 8).transpose(0, 1)
    exported = torch.export.export(model, (x,)).module()
    with reproducible():
        assert differing_bits(exported(x), model(x)) == 0


OPTIMISERS = [
    (torch.optim.SGD, {}),
    (torch.optim.SGD, {"momentum": 0.9, "weight_decay": 0.1, "nesterov": True}),
    (torch.optim.SGD, {"momentum": 0.9, "dampening": 0.3, "maximize": True}),
    (torch.optim.Adam, {"weight_decay": 0.1, "betas": (0.3, 0.9)}),
    (torch.optim.Adam, {"amsgrad": True, "maximize": True}),
    (torch.optim.AdamW, {}),
    (torch.optim.RMSprop, {}),
    (torch.optim.RMSprop, {"centered": True, "momentum": 0.5, "weight_decay": 0.1}),
]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize(("kind", "options"), OPTIMISERS)
def test_an_optimisers_two_forms_agree(kind, options, dtype, torch_device):
    torch.manual_seed(0)
    numbers = [torch.randn(5, *shape).to(dtype) for shape in ((), (7,), (33, 5))]

    def trained(device, foreach):
        weights = [each[0].to(device, copy=True).requires_grad_() for each in numbers]
        optimiser = kind(weights, lr=0.03, foreach=foreach, **options)
        for step in range(1, 5):
            for weight, each in zip(weights, numbers, strict=True):
                weight.grad = each[step].to(device, copy=True)
            nn.utils.clip_grad_norm_(weights, 3.0, foreach=foreach)
            nn.utils.clip_grad_value_(weights, 0.4, foreach=foreach)
            optimiser.step()
        return weights

    with reproducible():
        expected = trained("cpu", False)
        for foreach in (None, False, True):
            assert differing_bits(trained(torch_device, foreach), expected) == 0
    rough = {"rtol": 0.03, "atol": 0.03} if dtype == torch.bfloat16 else {}
    torch.testing.assert_close(expected, trained("cpu", False), **rough)


def test_asking_for_deterministic_algorithms_changes_nothing(torch_device):
    @reproducible()
    def resized():
        torch.manual_seed(0)
        x = torch.randn(2, 3, 5, 5, device=torch_device, requires_grad=True)
        y = nn.functional.interpolate(x, (7, 9), mode="bilinear")
        y = nn.functional.pad(y, (2, 2, 2, 2), "replicate")
        return y, torch.autograd.grad(y.square().sum(), x)

    expected = resized()
    torch.use_deterministic_algorithms(True)
    try:
        assert differing_bits(resized(), expected) == 0
        assert torch.are_deterministic_algorithms_enabled()
    finally:
        torch.use_deterministic_algorithms(False)


def test_the_mode_ends_with_its_block_and_stays_in_its_thread():
    x = torch.ones(2)
    found = []
    with reproducible():
        with reckon.torch.reproducible():
            assert reckon.sum(x) == 2
        other = threading.Thread(target=lambda: found.append(x.lgamma()))
        other.start()
        other.join()
        with pytest.raises(NotImplementedError, match=r"no rule for aten\.lgamma"):
            x.lgamma()
    assert torch.equal(x.lgamma(), found[0])


def test_a_model_is_saved_loaded_and_made_on_the_meta_device():
    with reproducible():
        model, x = small_model("cpu", torch.float32)
        stored = io.BytesIO()
        torch.save(model.state_dict(), stored)
        with torch.device("meta"):
            other, _ = small_model("meta", torch.float32)
        other.load_state_dict(torch.load(io.BytesIO(stored.getvalue())), assign=True)
        assert torch.allclose(other.eval()(x), model.eval()(x), 0, 0)
        assert "tensor(" in str(x)


RANKS = """
import sys, torch, reckon.torch, torch.distributed as dist
rank = int(sys.argv[1])
sys.setswitchinterval(100)  # so that a thread that needs the interpreter is still waiting at exit
dist.init_process_group("gloo", init_method="file://" + sys.argv[2], rank=rank, world_size=3)
with reckon.torch.reproducible():
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 1))
    for _ in range(2):
        model.zero_grad()
        model(torch.tensor([[3 * 2.0**30, 3.0, -3 * 2.0**30][rank]])).backward()
        assert model.module.weight.grad.item() == 1
dist.destroy_process_group()
"""


def test_ranks_add_their_gradients_exactly(tmp_path):
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": ""}
    ranks = [
        subprocess.Popen([sys.executable, "-c", RANKS, rank, tmp_path / "store"], env=environment)
        for rank in "012"
    ]
    try:
        assert [each.wait(100) for each in ranks] == [0] * 3
    finally:
        for each in ranks:
            each.kill()
