"""Run and time Triton and PTX kernels on NumPy arrays, without a GPU. The work is done by the warpsim binary."""

from ._binary import Error
from ._launch import Result
from ._replay import Row, replay, sweep
from ._run import run, run_ptx
from ._tensor import Tensor, TensorMap

__all__ = ["Error", "Result", "Row", "Tensor", "TensorMap", "replay", "run", "run_ptx", "sweep"]
