"""Calls to the warpsim binary."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass

FilePath = str | os.PathLike[str]
Setting = str | int | float | bool
Settings = Mapping[str, Setting]


class Error(Exception):
    """What warpsim refused, or a fault in a kernel."""


def call(*arguments: str, hidden: str = "") -> str:
    """Returns the command's standard output. hidden is left out of its messages."""
    name = os.environ.get("WARPSIM") or "warpsim"
    binary = shutil.which(name)
    if binary is None:
        raise Error(f"cannot find the program {name!r}: put warpsim on PATH, or its path in the variable WARPSIM")
    done = subprocess.run(
        [binary, *arguments], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
    messages = done.stderr.replace(hidden, "")
    if done.returncode:
        sys.stdout.write(done.stdout)  # what a kernel printed before its fault
        raise Error(messages.strip().removeprefix("warpsim: ") or f"warpsim ended with status {done.returncode}")
    sys.stderr.write(messages)
    return done.stdout


def spell(value: Setting) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Gpu:
    """A preset or a TOML file, with changes to its keys."""

    name: FilePath
    settings: Settings | None

    def changes(self) -> list[str]:
        return [f"--set={key}={spell(value)}" for key, value in (self.settings or {}).items()]

    def flags(self) -> list[str]:
        return [f"--gpu={os.fspath(self.name)}", *self.changes()]

    def describe(self) -> tuple[int, dict[str, str]]:
        """Returns the compute capability, as in 90, and the value of each key."""
        gpu = json.loads(call("gpus", "--json", *self.changes(), os.fspath(self.name)))
        capability = 10 * gpu["product"]["major"] + gpu["product"]["minor"]
        return capability, {key["name"]: key["value"] for key in gpu["keys"]}
