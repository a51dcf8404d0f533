"""Triton's wrappers and its JIT, over a driver that has no GPU."""

import copy
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from triton.backends.compiler import GPUTarget
from triton.compiler.errors import CompileTimeAssertionFailure
from triton.runtime import Autotuner, Heuristics, JITFunction, OutOfResources, driver
from triton.runtime.errors import PTXASError

from ._binary import Error
from ._launch import Options, Outcome, Result, simulate, sizes
from ._replay import Row
from ._run import Grid
from ._tensor import Tensor
from ._triton_abi import launch_of

Arguments = tuple[object, ...]
Keywords = Mapping[str, object]


@dataclass(frozen=True)
class _Driver:
    """All that the JIT asks of a driver before it launches."""

    capability: int

    def get_current_target(self) -> GPUTarget:
        return GPUTarget("cuda", self.capability, 32)

    def get_current_device(self) -> object:
        return self  # the JIT keeps a cache for each device

    def get_current_stream(self, device: object) -> int:
        return 0


def _bytes(size: str) -> int:
    number, unit = re.findall(r"([\d.]+)\s*([KMG]?)", size)[0]
    return int(float(number) * {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}[unit])


def _adapt(argument: object) -> object:
    """Gives Triton what it would get from PyTorch."""
    if isinstance(argument, np.ndarray):
        return Tensor(argument)
    if isinstance(argument, np.generic):
        return argument.item()
    if isinstance(argument, tuple):
        return getattr(argument, "_make", tuple)(map(_adapt, argument))
    return argument


class Launcher:
    def __init__(self, grid: Grid, options: Options) -> None:
        capability, keys = options.gpu.describe()
        self._grid, self._options = grid, options
        self._driver = _Driver(capability)
        self._max_shared = _bytes(keys["shared.size"]) - _bytes(keys["shared.reserved"])

    def start(self, kernel: object, args: Arguments, kwargs: Keywords) -> Outcome:
        previous = driver._active  # the public property would look for a GPU
        driver.set_active(self._driver)
        try:
            return self._run(kernel, tuple(map(_adapt, args)), {name: _adapt(value) for name, value in kwargs.items()})
        finally:
            driver.set_active(previous)

    def _run(self, kernel: Any, args: Arguments, kwargs: Keywords) -> Outcome:
        if isinstance(kernel, JITFunction):
            return self._launch(kernel, args, kwargs)
        if isinstance(kernel, Autotuner):
            return self._tune(kernel, args, kwargs)
        if not isinstance(kernel, Heuristics):
            raise TypeError(
                f"expected a @triton.jit kernel, with TRITON_INTERPRET unset, but got a {type(kernel).__name__}"
            )
        for name, heuristic in kernel.values.items():
            kwargs = {**kwargs, name: heuristic({**dict(zip(kernel.arg_names, args, strict=False)), **kwargs})}
        return self._run(kernel.fn, args, kwargs)

    def _launch(self, kernel: JITFunction, args: Arguments, kwargs: Keywords) -> Outcome:
        try:
            bound = kernel.signature.bind(*args, **{name: kwargs[name] for name in kernel.arg_names if name in kwargs})
        except TypeError as error:
            raise TypeError(f"{kernel.__name__}: {error}") from None
        bound.apply_defaults()
        compiled = kernel.warmup(*args, grid=None, **kwargs)
        if compiled.metadata.shared > self._max_shared:
            raise OutOfResources(compiled.metadata.shared, self._max_shared, "shared memory")
        grid = sizes("grid", self._grid(dict(bound.arguments)) if callable(self._grid) else self._grid)
        if 0 in grid:  # Triton launches nothing
            return Outcome(Result(compiled.name, {}, compiled.asm["ptx"]))
        return simulate(launch_of(compiled, grid, bound.arguments), self._options)

    def _tune(self, tuner: Autotuner, args: Arguments, kwargs: Keywords) -> Outcome:
        """Every trial starts from the caller's arrays, so the fastest one's outcome stands as the launch."""
        tuner.nargs = named = dict(zip(tuner.arg_names, args, strict=False))
        configs = tuner.prune_configs(kwargs) if len(tuner.configs) > 1 else tuner.configs
        tuner.nargs = None
        timing = copy.copy(self)
        timing._options = replace(self._options, timed=self._options.timed or len(configs) > 1)
        best: Outcome | None = None
        trials: list[Row] = []
        for config in configs:
            chosen = config.all_kwargs()
            if conflicts := kwargs.keys() & chosen.keys():
                raise TypeError(f"the autotuner sets {', '.join(sorted(conflicts))}, so the call must not")
            if config.pre_hook:
                config.pre_hook({**named, **kwargs, **chosen})
            try:
                outcome = timing._run(tuner.fn, args, {**kwargs, **chosen})
            except (OutOfResources, CompileTimeAssertionFailure, PTXASError) as error:
                trials.append({**chosen, "microseconds": math.inf, "error": str(error)})
                continue
            trials.append(
                {**chosen, "microseconds": outcome.result.microseconds, "error": None, **outcome.result.metrics}
            )
            if best is None or outcome.result.microseconds < best.result.microseconds:
                loser, best = best, replace(outcome, result=replace(outcome.result, config=chosen))
                tuner.best_config = config
            else:
                loser = outcome
            if loser is not None:
                loser.discard()
        if best is None:
            raise Error("no configuration can run:" + "".join(f"\n  {trial['error']}" for trial in trials))
        return replace(best, result=replace(best.result, trials=trials))
