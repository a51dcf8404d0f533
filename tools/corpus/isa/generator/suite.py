"""Writes a case's files."""

import json
import math
import random
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np

import launchfile as lf

from .entry import kernel, layout
from .forms import Form
from .inputs import SETS, N
from .opcodes import width


class LaunchOptions(TypedDict, total=False):
    grid: int
    block: int
    apart: bool


class CaseOptions(LaunchOptions, total=False):
    """Arguments of Suite.case that several cases share."""

    setup: str
    module: str
    symbols: dict[str, lf.Buffer]


PROGRAMS = LaunchOptions(block=128, apart=True)


def one_per_line(items: Mapping[str, object]) -> str:
    return ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in items.items())


@dataclass
class Suite:
    folder: Path
    seed: int

    def input(self, folder: Path, source: str, rows: int, threads: int) -> lf.Buffer:
        kind, make = SETS[source]
        rng = random.Random(f"{self.seed} {folder.name} {source}")
        if not make:
            return {"type": kind, "count": 3 * N, "bits": True, "seed": rng.getrandbits(16)}
        columns = make(rng)
        if threads < N and not source.startswith("few"):  # a short launch still sees every kind of value
            columns = [*rng.sample(columns, threads), *[(0, 0, 0)] * (N - threads)]
        np.save(folder / f"{source}.npy", np.array(list(zip(*columns, strict=True))[:rows], f"u{width(kind) // 8}"))
        return {"type": kind, "file": f"{source}.npy"}

    def case(
        self,
        name: str,
        about: str,
        forms: list[Form],
        grid: int | list[int] = 2,
        block: int | list[int] = 256,
        apart: bool = False,
        setup: str = "",
        module: str = "",
        symbols: dict[str, lf.Buffer] | None = None,
        shared: int = 0,
        directives: str = "",
        target: str = ".version 8.8\n.target sm_90",
    ) -> None:
        """Writes a case: one kernel for all its forms or, with `apart`, one for each."""
        folder = self.folder / name
        folder.mkdir(exist_ok=True)
        for stale in folder.glob("*.npy"):
            stale.unlink()
        assert len({form.name for form in forms}) == len(forms), name
        grid, block = ([size] if isinstance(size, int) else size for size in (grid, block))
        threads = math.prod(grid + block)
        text = f"// {about}\n// Written by ../generate.py.\n{target}\n.address_size 64\n"
        for part in filter(None, dict.fromkeys([module] + [form.module for form in forms])):
            text += "\n" + re.sub(
                r"(?m)^\t(?=\.(global|const|shared|extern|visible|weak|file|section|alias))", "", layout(part)
            )
        rows: dict[str, int] = {}
        launches = []
        for group in [[form] for form in forms] if apart else [forms]:
            entry = "test_" + re.sub(r"\W+", "_", group[0].name if apart else name).strip("_")
            code, inputs = kernel(entry, group, setup, directives)
            text += code
            rows |= {source: max(count, rows.get(source, 0)) for source, count in inputs.items()}
            launches.append(
                {
                    "kernel": entry,
                    "grid": grid,
                    "block": block,
                    **({"shared": shared} if shared else {}),
                    "args": [f"in_{source}" for source in inputs] + [form.name for form in group],
                }
            )
        buffers = {f"in_{source}": self.input(folder, source, count, threads) for source, count in rows.items()}
        buffers |= {symbol: {**spec, "symbol": True} for symbol, spec in (symbols or {}).items()}
        for form in forms:
            kind = form.kind.removesuffix("x2")
            buffers[form.name] = {
                "type": "u8" if kind == "pred" else re.sub(r"^b(?!f)", "u", kind).replace("tf", "f"),
                "count": threads * form.each * width(form.kind) // width(kind),
                **form.buffer,
            }
        (folder / "kernel.ptx").write_text(text)
        steps = ",\n".join(f"  {json.dumps(launch)}" for launch in launches)
        (folder / "launch.json").write_text(
            f'{{"ptx": "kernel.ptx",\n "buffers": {{\n{one_per_line(buffers)}}},\n "launches": [\n{steps}]}}\n'
        )
        rules = one_per_line({form.name: form.rule for form in forms})
        (folder / "check.json").write_text(f'{{"whole": true,\n "outputs": {{\n{rules}}}}}\n')

    def sample(self, forms: list[Form], count: int) -> list[Form]:
        """Some forms of a family too large to list whole, in their order."""
        chosen = random.Random(f"{self.seed} {forms[0].name}").sample(range(len(forms)), count)
        return [forms[k] for k in sorted(chosen)]
