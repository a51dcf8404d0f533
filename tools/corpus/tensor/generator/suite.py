"""Collects cases and writes their files."""

import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, cast

import launchfile as lf
from launchfile import Array

from .operands import operand_file
from .syntax import FORMATS

if TYPE_CHECKING:
    from .kernel import Kernel


class Suite:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.seed = folder, seed
        self.cases: list[Case] = []
        self.files: dict[str, tuple[str, Array]] = {}  # operands: storage type and contents

    def case(self, name: str, about: str, target: str = "sm_90") -> "Case":
        self.cases.append(Case(self, name, about, target))
        return self.cases[-1]

    def write(self) -> None:
        (self.folder / "inputs").mkdir(exist_ok=True)
        for name, (_, data) in self.files.items():
            data.tofile(self.folder / "inputs" / f"{name}.bin")
        for case in self.cases:
            case.write(self.folder / case.name)


class Case:
    def __init__(self, suite: Suite, name: str, about: str, target: str) -> None:
        self.suite, self.name, self.about, self.target = suite, name, about, target
        self.buffers: dict[str, lf.Buffer] = {}
        self.kernels: list[Kernel] = []

    def buffer(self, name: str, kind: str, count: int, **contents: Unpack[lf.Contents]) -> str:
        if "bits" in contents or "uniform" in contents:
            contents["seed"] = zlib.crc32(f"{self.suite.seed} {name}".encode()) % 100000
        self.buffers[name] = cast(lf.Buffer, {"type": kind, "count": count, **contents})
        return name

    def operand(self, role: str, kind: str) -> str:
        if role != "e":
            kind = "f32" if kind == "tf32" else kind if kind in FORMATS else "int"
        name = f"{role}_{kind}"
        if name not in self.suite.files:
            self.suite.files[name] = operand_file(self.suite.seed, role, kind)
        stored, data = self.suite.files[name]
        return self.buffer(name, stored, len(data), file=f"../inputs/{name}.bin")

    def write(self, folder: Path) -> None:
        def lines(items: Iterable[object]) -> str:
            return ",\n".join(f"  {item}" for item in items)

        folder.mkdir(exist_ok=True)
        head = (
            f"// {self.about}\n// Written by ../generate.py.\n.version 8.8\n.target {self.target}\n.address_size 64\n"
        )
        if any(k.dynamic for k in self.kernels):
            head += "\n.extern .shared .align 1024 .b8 dynamic[];\n"
        (folder / "kernel.ptx").write_text(head + "".join(k.text() for k in self.kernels))
        buffers = lines(f'"{name}": {json.dumps(spec)}' for name, spec in self.buffers.items())
        launches = lines(json.dumps(k.launch) for k in self.kernels)
        (folder / "launch.json").write_text(
            f'{{"ptx": "kernel.ptx",\n "buffers": {{\n{buffers}}},\n "launches": [\n{launches}]}}\n'
        )
        check = {"outputs": {k.name: "exact" for k in self.kernels}, "whole": True}
        (folder / "check.json").write_text(json.dumps(check, indent=1) + "\n")
