"""atom and red."""

import re

from .forms import TILE, Form, program
from .inputs import N, operands
from .memory import CELLS
from .opcodes import braces, expand, last, shape
from .suite import CaseOptions, Suite

REDUCTIONS = (
    expand("{and|or|xor}.b{32|64}")
    + expand("add.{u32|s32|u64|f32|f64}")
    + ["inc.u32", "dec.u32"]
    + expand("{min|max}.{u|s}{32|64}")
    + expand("add.noftz.{f16|bf16}{|x2}")
)
EXCHANGES = expand("exch.b{32|64}") + expand("cas.b{16|32|64}")
ATOMICS = CaseOptions(module=TILE, setup=CELLS)


def atomic(opcode: str) -> Form:
    """On a cell of the thread's own that holds a. Writes the cell and, for atom, the returned value xor a."""
    (space, _, n), kind = shape(opcode), last(opcode)
    a, b, c = operands(kind, 3).split(", ")
    cell, old = ({16: "%h", 32: "%r", 64: "%rd"}[n] + k for k in "12")
    where, address = (f".{space}", "%at" if space == "global" else "%shared") if space else ("", "%rd0")
    body = "selp.b64 %rd0, %gshared, %at, %pa;" * (not space)
    if kind == "f64" and space != "global":  # a loop in shared memory: the assembler decides which of two NaNs wins
        body, b = body + f" setp.nan.f64 %p0, {a}, {a}; selp.f64 %fd0, 1.0, {b}, %p0;", "%fd0"
    body += f" st{where}.b{n} [{address}], {a};"
    sources, fetch = f"[{address}], {b}" + f", {c}" * (".cas" in opcode), f"ld{where}.b{n} {cell}, [{address}];"
    if opcode.startswith("red"):
        return Form(opcode, kind, f"{body} {opcode} {sources}; {fetch} st.global.b{n} [%at], {cell};")
    return Form(
        opcode,
        kind,
        f"""{body} mov.b{n} {old}, 0; {opcode} {old}, {sources}; {fetch}
        xor.b{n} {old}, {old}, {a}; st.global.v2.b{n} [%at], {{{cell}, {old}}};""",
        each=2,
    )


def vector_atomic(opcode: str) -> Form:
    """Writes the cells and, for atom, the returned values after them."""
    (_, count, n), kind = shape(opcode), last(opcode)
    a, b, c = operands(kind, 3).split(", ")
    old = [f"%{'h' if n == 16 else 'r'}{k}" for k in range(count)]
    body = " ".join(f"st.global.b{n} [%at+{k * n // 8}], {[a, c, b][k % 3]};" for k in range(count))
    sources = "[%at], " + braces([[b, a][k % 2] for k in range(count)])
    if opcode.startswith("red"):
        return Form(opcode, kind, f"{body} {opcode} {sources};", each=count)
    body += f" {opcode} {braces(old)}, {sources};"
    body += "".join(f" st.global.b{n} [%at+{(count + k) * n // 8}], {old[k]};" for k in range(count))
    return Form(opcode, kind, body, each=2 * count)


def contended(opcode: str) -> Form:
    """All threads update 32 cells, in a way whose outcome does not depend on their order."""
    (space, _, n), kind = shape(opcode), last(opcode)
    x, value, body = {16: "%h1", 32: "%r1", 64: "%rd1"}[n], f"%rnd{'64' * (n == 64)}_a", ""
    if "f" in kind:
        body, value = f"shr.s32 %r2, %rnd_a, 29; cvt.rn.{kind}.s32 {x}, %r2;", x
    elif re.search("inc|dec", opcode):
        value = "5"
    elif re.search(r"\.(and|or)", opcode):
        body, value = (
            f"and.b32 %r2, %rnd_a, {n - 1}; shl.b{n} {x}, 1, %r2;" + f" not.b{n} {x}, {x};" * ("and" in opcode),
            x,
        )
    start = -1 if re.search(r"\.and|min\.u", opcode) else 0
    body += f" and.b32 %r0, %rnd_b, 31; mad.wide.u32 %rd0, %r0, {n // 8}, {'%out' if space == 'global' else '%rd3'};"
    body += f" {opcode} {f'{x}, ' * opcode.startswith('atom')}[%rd0], {value};"
    if space == "global":
        return Form(opcode, kind, body, buffer={"count": 32, "values": [start]})
    return Form(
        opcode,
        kind,
        f"""mov.u64 %rd3, tile; mad.wide.u32 %rd2, %t, {n // 8}, %rd3; st.shared.b{n} [%rd2], {start};
        bar.sync 0; {body} bar.sync 0; ld.shared.b{n} %d{n}, [%rd2]; bar.sync 0;""",
    )


def atomics(suite: Suite) -> None:
    for space in ("global", "shared"):
        suite.case(
            f"atom_{space}",
            f"atom and red on {space} memory, each thread on its own cell; atom also writes old xor a.",
            [atomic(f"atom.{space}.{o}") for o in REDUCTIONS + EXCHANGES]
            + [atomic(f"red.{space}.{o}") for o in REDUCTIONS[space == "shared" :: 2]],
            **ATOMICS,
        )
    suite.case(
        "atom_generic_scopes",
        "atom and red on generic addresses (shared or global by lane), with orders and scopes.",
        [
            atomic(o)
            for o in expand("atom.{or.b32|add.u64|add.f32|add.f64|inc.u32|max.s64|exch.b32|cas.b16|cas.b64}")
            + expand("red.{add.s32|min.u32|add.noftz.f16x2}")
            + expand("red.{relaxed.gpu|release.sys}.global.add.u32")
            + expand("atom.{relaxed.cta|acquire.gpu|release.sys|acq_rel.gpu}.global.add.u32")
            + ["atom.global.acq_rel.gpu.cas.b32", "atom.cta.shared::cta.exch.b32"]
        ],
        **ATOMICS,
    )
    wide = """.reg .b128 %q<3>; st.global.v2.b64 [%at], {{%rnd64_a, %rnd64_b}}; selp.b64 %rd0, %rnd64_b, 0, %pa;
        mov.b128 %q0, {{%rnd64_a, %rd0}}; mov.b128 %q1, {{%rnd64_c, 7}}; {} %q2, [%at], {};
        st.global.b128 [%at+16], %q2;"""
    suite.case(
        "atom_vector",
        "Vector and 128-bit atom and red. atom writes the cells, then what it returned.",
        [
            vector_atomic(o)
            for o in expand("{atom|red}.global.add.{v2|v4}.f32")
            + expand("atom.global.{add|min|max}.noftz.{v2.f16|v4.bf16|v2.f16x2}")
            + expand("red.global.{add|max}.noftz.{v8.f16|v4.bf16x2}")
        ]
        + [
            Form(o, "u64", "{\n" + wide.format(o, sources) + "\n}", each=4)
            for o, sources in (("atom.global.cas.b128", "%q0, %q1"), ("atom.global.exch.b128", "%q1"))
        ],
        block=32,
    )
    scalar = [o for o in REDUCTIONS if "x2" not in o]
    suite.case(
        "atom_contended",
        "Many threads on few cells, with results that no order changes.",
        [
            contended(f"{['atom', 'red'][(k + j) % 2]}.{space}.{o}")
            for j, space in enumerate(["global", "shared"])
            for k, o in enumerate(scalar)
        ]
        + [
            program(
                "atom.global.add.u32(tickets)",
                """atom.global.add.u32 %r0, [%out], 1;
                       mad.wide.u32 %rd0, %r0, 4, %out; red.global.add.u32 [%rd0+4], %r0;""",
                buffer={"count": N + 1},
            ),
            program(
                "atom.global.exch.b32(sum)",
                """atom.global.exch.b32 %r0, [last], %rnd_a; red.global.add.u32 [%out], %r0;
                       membar.gl; atom.global.add.u32 %r0, [%out+4], 1; setp.eq.u32 %p0, %r0, 511; membar.gl;
                       @%p0 ld.volatile.global.u32 %r0, [last]; @%p0 red.global.add.u32 [%out], %r0;""",
                ".global .u32 last;",
                buffer={"count": 2},
            ),
            program(
                "atom.global.cas.b32(product)",
                """or.b32 %r2, %rnd_a, 1; mad.wide.u32 %rd0, %lane, 4, %out;
                       mov.b32 %r0, 1; RETRY: mul.lo.u32 %r1, %r0, %r2; atom.global.cas.b32 %r1, [%rd0], %r0, %r1;
                       setp.ne.u32 %p0, %r1, %r0; mov.b32 %r0, %r1; @%p0 bra RETRY;""",
                buffer={"count": 32, "values": [1]},
            ),
        ],
        module=TILE,
    )
