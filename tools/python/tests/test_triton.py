import math

import ml_dtypes
import numpy as np
import pandas as pd
import pytest
import tile_sizes
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

import warpsim

random = np.random.default_rng(0)


@pytest.fixture
def gpu(request, tmp_path):
    path = tmp_path / "my gpu.toml"
    path.write_text(f'base = "h100"\n[product]\ncapability = {request.param}\n')
    return path


@triton.heuristics({"BLOCK": lambda args: triton.next_power_of_2(args["x"].size(1))})
@triton.jit
def softmax(out, x, row_stride, column_stride, n, BLOCK: tl.constexpr):
    row, i = tl.program_id(0), tl.arange(0, BLOCK)
    values = tl.load(x + row * row_stride + i * column_stride, mask=i < n, other=-float("inf"))
    powers = tl.exp(values - tl.max(values))
    tl.store(out + row * n + i, powers / tl.sum(powers), mask=i < n)


@pytest.mark.parametrize("view", [lambda x: x, lambda x: x.T, lambda x: x[::-2, 1::3]])
def test_softmax_of_any_view(view):
    x = view(random.normal(size=(70, 100)).astype(np.float32))
    out = np.empty(x.shape, np.float32)
    warpsim.run(softmax, (len(x),), out, x, *warpsim.Tensor(x).stride(), n=np.int64(x.shape[1]))
    np.testing.assert_allclose(out, np.exp(x) / np.exp(x).sum(1, keepdims=True), rtol=1e-5)


def operands(dtype, m, n, k):
    a, b = random.integers(-4, 5, (m, k)), random.integers(-4, 5, (k, n))
    return a.astype(dtype), b.astype(dtype), np.zeros((m, n), np.float32), a @ b


@pytest.mark.parametrize(
    ("dtype", "gpu", "options", "instruction"),
    [
        (np.float16, 9.0, {}, "wgmma"),
        (ml_dtypes.bfloat16, 8.0, {"num_stages": 2}, "mma.sync.aligned.m16n8k16.row.col.f32.bf16"),
    ],
    indirect=["gpu"],
)
def test_matmul_is_the_kernel_that_the_jit_builds(dtype, gpu, options, instruction):
    a, b, c, want = operands(dtype, 100, 80, 144)
    result = warpsim.run(tile_sizes.matmul.fn, (2, 2), a, b, c, 100, 80, 144, BM=64, BN=64, gpu=gpu, **options)
    np.testing.assert_array_equal(c, want)
    assert instruction in result.ptx
    assert "cp.async.cg" in result.ptx  # only with the hints of alignment


def test_the_example_chooses_tiles_and_sweeps(capsys, monkeypatch):
    monkeypatch.setattr(tile_sizes.matmul, "configs", tile_sizes.matmul.configs[:2])
    tile_sizes.main(128)
    printed = capsys.readouterr().out
    assert "fastest: " in printed
    assert [line.split()[0] for line in printed.splitlines()[-4:]] == ["sm.count", "33", "66", "132"]


@triton.jit
def scale(x, bias, factor, negate, BLOCK: tl.constexpr = 64):
    tl.static_assert(BLOCK <= 4096)
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + i) * factor
    if bias is not None:
        values += tl.load(bias[0] + i) + bias[1]
    tl.store(x + i, tl.where(negate, -values, values))


def test_specialised_arguments_are_dropped():
    x = np.arange(65, dtype=np.float32)
    assert "ld.global.v2" in warpsim.run(scale, 1, x, None, 1, True, num_warps=1).ptx
    assert "ld.global.v2" not in warpsim.run(scale, 1, x[1:], (x[1:], 0.5), 2.0, False, num_warps=1).ptx
    np.testing.assert_array_equal(x, [0, *(0.5 - 3 * np.arange(1, 64)), 192.5])


def test_bits_can_stand_for_bfloat16():
    bits = np.full(64, 0x3FC0, np.uint16)
    warpsim.run(scale, 1, warpsim.Tensor(bits, "bfloat16"), None, math.inf, True)
    assert set(bits) == {0xFF80}


def test_an_empty_grid_does_nothing():
    assert warpsim.run(scale, (0,), np.zeros(0, np.float32), None, 2.0, False).metrics == {}


def test_autotuning_applies_the_fastest_once(tmp_path):
    tuned = triton.autotune([triton.Config({"BLOCK": size}) for size in (8192, 1, 1024, 2)], key=[])(scale)
    x = np.ones(1 << 14, np.float32)
    result = warpsim.run(tuned, lambda meta: (x.size // meta["BLOCK"],), x, None, 2.0, False, trace=tmp_path / "t")
    trials = pd.DataFrame(result.trials).set_index("BLOCK")
    assert set(x) == {2}
    assert result.config["BLOCK"] == trials.microseconds.idxmin() == 1024
    assert trials.error.notna().tolist() == [True, False, False, False]
    assert warpsim.replay(tmp_path / "t")[0]["gpu__time_duration.sum"] / 1000 == result.microseconds
    with pytest.raises(TypeError, match="autotuner sets BLOCK"):
        warpsim.run(tuned, 1, x, None, 2.0, False, BLOCK=4)


@triton.jit
def tile_product(a, b, c, K, B: tl.constexpr):
    row, column = tl.program_id(0) * B, tl.program_id(1) * B
    total = tl.zeros((B, B), tl.float32)
    for k in range(0, K, 64):
        total = tl.dot(a.load([row, k]), b.load([k, column]), total)
    c.store([row, column], total)


@pytest.mark.parametrize(
    ("gpu", "tile", "ctas", "tma"), [(9.0, 64, 1, True), (9.0, 128, 2, True), (8.0, 64, 1, False)], indirect=["gpu"]
)
def test_descriptors_from_the_host(gpu, tile, ctas, tma):
    *arrays, want = operands(np.float16, 100, 72, 136)
    blocks = [tile, 64], [64, tile], [tile, tile]
    descriptors = map(TensorDescriptor.from_tensor, map(warpsim.Tensor, arrays), blocks)
    result = warpsim.run(tile_product, (128 // tile,) * 2, *descriptors, 136, tile, gpu=gpu, num_ctas=ctas)
    np.testing.assert_array_equal(arrays[2], want)
    assert ("cp.async.bulk.tensor" in result.ptx) == tma


@triton.jit
def described_product(a, b, c, M, N, K):
    tile_product(
        tl.make_tensor_descriptor(a, [M, K], [K, 1], [64, 64]),
        tl.make_tensor_descriptor(b, [K, N], [N, 1], [64, 64]),
        tl.make_tensor_descriptor(c, [M, N], [N, 1], [64, 64]),
        K,
        64,
    )


def test_descriptors_made_by_the_kernel():
    a, b, c, want = operands(np.float16, 100, 72, 136)
    result = warpsim.run(described_product, (2, 2), a, b, c, 100, 72, 136)
    np.testing.assert_array_equal(c, want)
    assert "tensormap.replace" in result.ptx


@triton.jit
def show(x):
    tl.device_print("value", tl.load(x))


def test_printing_does_not_disturb_the_metrics(capsys):
    assert warpsim.run(show, 1, np.array([1234], np.int32), num_warps=1).microseconds > 0
    assert "value: 1234" in capsys.readouterr().out


def test_mistakes():
    x = np.ones(64, np.float32)
    with pytest.raises(warpsim.Error, match=r'(?s)out of bounds.*"x".*test_triton.py:\d+'):
        warpsim.run(scale, 2, x, None, 2.0, False)
    with pytest.raises(TypeError, match="scale: missing a required argument: 'factor'"):
        warpsim.run(scale, 1, x, None)
    with pytest.raises(TypeError, match="complex64"):
        warpsim.run(scale, 1, x.astype(np.complex64), None, 2.0, False)
    with pytest.raises(TypeError, match=r"@triton\.jit"):
        warpsim.run(print, 1)
    with pytest.raises(warpsim.Error, match="h101"):
        warpsim.run(scale, 1, x, None, 2.0, False, gpu="h101")
    a, b, c, _ = operands(np.float16, 100, 80, 144)
    small = {"shared.size": "8KiB", "shared.carveouts": "0"}
    with pytest.raises(triton.OutOfResources, match="shared memory"):
        warpsim.run(tile_sizes.matmul.fn, (2, 2), a, b, c, 100, 80, 144, BM=64, BN=64, settings=small)
    assert set(x) == {1}
    assert triton.runtime.driver._active is None
