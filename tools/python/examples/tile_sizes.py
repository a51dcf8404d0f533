"""Chooses the tile sizes of a Triton matmul by simulated time, then asks what the winner gains from another GPU."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import triton
import triton.language as tl

import warpsim

TILES = [(32, 32, 4), (64, 64, 4), (128, 64, 4), (128, 128, 8), (256, 128, 8)]


@triton.autotune([triton.Config({"BM": m, "BN": n}, num_warps=warps) for m, n, warps in TILES], key=["M", "N", "K"])  # type: ignore[untyped-decorator]
@triton.jit  # type: ignore[untyped-decorator]
def matmul(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, M: int, N: int, K: int, BM: tl.constexpr, BN: tl.constexpr
) -> None:
    BK: tl.constexpr = 64
    rows = (tl.program_id(0) * BM + tl.arange(0, BM))[:, None]
    columns = (tl.program_id(1) * BN + tl.arange(0, BN))[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, K, BK):
        k = start + tl.arange(0, BK)
        from_a = tl.load(a + rows * K + k[None, :], mask=(rows < M) & (k[None, :] < K), other=0)
        from_b = tl.load(b + k[:, None] * N + columns, mask=(k[:, None] < K) & (columns < N), other=0)
        total = tl.dot(from_a, from_b, total)
    tl.store(c + rows * N + columns, total, mask=(rows < M) & (columns < N))


def main(size: int = 1024) -> None:
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, size, size)).astype(np.float16)
    c = np.empty((size, size), np.float32)

    def grid(meta: dict[str, int]) -> tuple[int, int]:
        return triton.cdiv(size, meta["BM"]), triton.cdiv(size, meta["BN"])

    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "matmul.trace")
        result = warpsim.run(matmul, grid, a, b, c, size, size, size, trace=trace)
        np.testing.assert_allclose(c, a.astype(np.float32) @ b.astype(np.float32), atol=1e-3)
        print(pd.DataFrame(result.trials)[["BM", "BN", "num_warps", "microseconds"]].to_string(index=False))
        print(f"\nfastest: {result.config['BM']} x {result.config['BN']}\n")
        table = pd.DataFrame(warpsim.sweep(trace, {"sm.count": [33, 66, 132]}))
        print(table[["sm.count", "gpu__time_duration.sum"]].to_string(index=False))


if __name__ == "__main__":
    main()
