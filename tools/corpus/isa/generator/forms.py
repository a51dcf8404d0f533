"""Forms: one way to write an instruction, or one small program."""

from dataclasses import dataclass, field
from typing import TypedDict, Unpack

import launchfile as lf

from .inputs import operands
from .opcodes import expand, last, width


@dataclass
class Form:
    name: str
    kind: str
    body: str
    each: int = 1  # results per thread
    rule: lf.Rule = "exact"
    module: str = ""  # declarations that the body needs
    buffer: lf.Buffer = field(default_factory=lf.Buffer)  # replaces keys of the output buffer


class FormOptions(TypedDict, total=False):
    each: int
    rule: lf.Rule
    buffer: lf.Buffer


def op(opcode: str, kind: str, sources: str, note: str = "", before: str = "", **more: Unpack[FormOptions]) -> Form:
    result = "%dp" if kind == "pred" else f"%d{width(kind)}"
    return Form(opcode + (note and f"({note})"), kind, f"{before} {opcode} {result}, {sources};", **more)


def ops(pattern: str, count: int, prefix: str = "", **more: Unpack[FormOptions]) -> list[Form]:
    """Instructions whose result and sources all have the type that ends the opcode."""
    return [op(o, last(o), operands(last(o), count, prefix), **more) for o in expand(pattern)]


def program(name: str, body: str, module: str = "", **more: Unpack[FormOptions]) -> Form:
    return Form(name, "u32", body, module=module, **more)


def immediates(pattern: str, values: list[int], prefix: str = "") -> list[Form]:
    return [
        op(o, last(o), f"{operands(last(o), 1, prefix)}, {value}", str(value))
        for o in expand(pattern)
        for value in values
    ]


TILE = ".shared .align 16 .b8 tile[4096];"
