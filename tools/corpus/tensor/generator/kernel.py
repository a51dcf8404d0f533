"""Builds the PTX entry of one form."""

import re
import zlib
from typing import Unpack

import launchfile as lf

from .operands import TILE
from .products import Product
from .suite import Case
from .syntax import V4, bits, vec

SPECIAL = re.compile(r"n?tid|n?ctaid|n?clusterid|cluster_\w+|is_explicit_cluster")


class Kernel:
    """One form. %t is the thread, %blk the block, %s the shared array and %bar the first mbarrier.

    Registers are declared by use: %p is a predicate, %rd and pointers have 64 bits, all others 32.
    """

    def __init__(
        self,
        case: Case,
        name: str,
        threads: int = 32,
        blocks: int = 1,
        cluster: int | None = None,
        shared: int = 0,
        dynamic: bool = False,
    ) -> None:
        self.case, self.name = case, re.sub(r"\W+", "_", name).strip("_")
        assert all(k.name != self.name for k in case.kernels), self.name
        case.kernels.append(self)
        self.threads, self.blocks, self.dynamic = threads, blocks, dynamic
        self.params: list[str] = []
        self.directives: list[str] = []
        self.variables: list[str] = []
        self.body: list[str] = []
        self.labels = 0
        self.types = {"p": "pred", "rd": "b64"}
        self.skews: dict[str, int] = {}
        self.product: Product | None = None  # what a matrix form multiplies
        self.launch: lf.Launch = {"kernel": self.name, "grid": [blocks], "block": [threads], "args": []}
        self("mov.u32 %t, %tid.x; mov.u32 %blk, %ctaid.x;")
        if cluster:
            self.launch["cluster"] = [cluster]
            self("mov.u32 %rank, %cluster_ctarank;")
        if dynamic:
            self.launch["shared"] = shared
            self("mov.u32 %s, dynamic;")
        elif shared:
            self.variables.append(f".shared .align 1024 .b8 data[{shared}];")
            self("mov.u32 %s, data;")

    def __call__(self, text: str) -> None:
        self.body += [line.strip() for line in re.split(r"(?<=;)|\n", text) if line.strip()]

    def label(self) -> str:
        self.labels += 1
        return f"L{self.labels}"

    def skew(self, role: str, step: int, limit: int) -> int:
        """An offset that gives each form its own part of an operand tile."""
        self.skews[role] = zlib.crc32(f"{self.name} {role}".encode()) % (limit // step) * step
        return self.skews[role]

    def pointer(self, name: str, buffer: str, per_block: int = 0, per_thread: int = 0) -> None:
        self.params.append(f".param .u64 {name}")
        self.launch["args"].append(buffer)
        self.types[name] = "b64"
        self(f"ld.param.u64 %{name}, [{name}]; cvta.to.global.u64 %{name}, %{name};")
        for index, step in (("%blk", per_block), ("%t", per_thread)):
            if step:
                self(f"mad.wide.u32 %{name}, {index}, {step}, %{name};")

    def output(self, kind: str, per_block: int, per_thread: int = 0, **contents: Unpack[lf.Contents]) -> None:
        self.case.buffer(self.name, kind, self.blocks * per_block * 8 // bits(kind), **contents)
        self.pointer("out", self.name, per_block, per_thread)

    def tensormap(self, name: str, buffer: str, **shape: Unpack[lf.TensorShape]) -> None:
        self.params.append(f".param .align 64 .b8 {name}[128]")
        self.launch["args"].append({"tensormap": {"buffer": buffer, **shape}})
        self.types[name] = "b64"
        self(f"mov.b64 %{name}, {name}; cvta.param.u64 %{name}, %{name};")

    def registers(self, stem: str, kind: str, count: int) -> list[str]:
        self.types[stem] = kind if kind in ("f32", "f64") else "b32"
        return [f"%{stem}{i}" for i in range(count)]

    def transfer(self, op: str, pointer: str, registers: list[str]) -> None:
        """Moves consecutive registers from or to global memory, in the widest vectors that divide them."""
        kind = self.types.get(registers[0].strip("%0123456789"), "b32")
        width = next(w for w in (4, 2, 1) if len(registers) % w == 0 and w * bits(kind) <= 128)
        for i in range(0, len(registers), width):
            value, address = vec(registers[i : i + width]), f"[{pointer}+{i * bits(kind) // 8}]"
            shape, value = (f".v{width}", value) if width > 1 else ("", registers[i])
            self(f"{op}.global{shape}.{kind} " + (f"{value}, {address};" if op == "ld" else f"{address}, {value};"))

    def fragment(self, role: str, kind: str, count: int) -> list[str]:
        """Loads count raw registers per thread from the block's tile of an operand."""
        registers, size = self.registers(role, kind, count), count * (8 if kind == "f64" else 4)
        self.pointer(f"{role}_in", self.case.operand(role, kind), TILE)
        self(f"""mad.lo.u32 %i, %t, {size}, {self.skew(role, 16, TILE)}; rem.u32 %i, %i, {TILE - (size - 1) // 16 * 16};
                 mad.wide.u32 %{role}_in, %i, 1, %{role}_in;""")
        self.transfer("ld", f"%{role}_in", registers)
        return registers

    def each_chunk(self, size: int, text: str) -> None:
        """Runs text for each 16 bytes below size, spread over the block: %i is the offset, %j that in %s."""
        again, done = self.label(), self.label()
        self(f"""shl.b32 %i, %t, 4;
                 {again}:
                 setp.ge.u32 %p0, %i, {size}; @%p0 bra {done}; add.u32 %j, %s, %i; {text}
                 add.u32 %i, %i, {self.threads * 16}; bra {again};
                 {done}:""")

    def copy_in(self, pointer: str, size: int, at: int = 0, wrap: bool = False) -> None:
        index = f"rem.u32 %v0, %i, {TILE}; mad.wide.u32 %rd0, %v0," if wrap else "mad.wide.u32 %rd0, %i,"
        self.each_chunk(size, f"{index} 1, {pointer}; ld.global.v4.b32 {V4}, [%rd0]; st.shared.v4.b32 [%j+{at}], {V4};")

    def copy_out(self, size: int, at: int = 0) -> None:
        self.each_chunk(
            size, f"ld.shared.v4.b32 {V4}, [%j+{at}]; mad.wide.u32 %rd0, %i, 1, %out;st.global.v4.b32 [%rd0], {V4};"
        )

    def fill(self, size: int, at: int = 0) -> None:
        self.each_chunk(size, f"mov.b32 %v0, 0xA5A5A5A5; st.shared.v4.b32 [%j+{at}], {vec(['%v0'] * 4)};")

    def source(self, size: int) -> None:
        """Points %src at the block's own random bytes."""
        name = self.case.buffer(f"random{self.blocks * size}", "u32", self.blocks * size // 4, bits=True)
        self.pointer("src", name, size)

    def barriers(self, *counts: int) -> None:
        """Thread 0, which %p1 then selects, initialises one mbarrier per count."""
        self.variables.append(f".shared .align 8 .b64 barriers[{len(counts)}];")
        self("mov.u32 %bar, barriers; setp.eq.u32 %p1, %t, 0;")
        for i, count in enumerate(counts):
            self(f"@%p1 mbarrier.init.shared::cta.b64 [%bar+{8 * i}], {count};")

    def sync(self, proxy: bool = False) -> None:
        """Joins the block, or the cluster if there is one; proxy also orders earlier writes before async accesses."""
        self("fence.proxy.async;" * proxy)
        self("barrier.cluster.arrive; barrier.cluster.wait;" if "cluster" in self.launch else "bar.sync 0;")

    def wait(
        self, barrier: str = "%bar", phase: int | str = 0, how: str = "try_wait.parity", space: str = ".shared::cta"
    ) -> None:
        again, done = self.label(), self.label()
        self(f"""mov.u32 %tries, 0;
                 {again}:
                 mbarrier.{how}{space}.b64 %p0, [{barrier}], {phase}; @%p0 bra {done}; add.u32 %tries, %tries, 1;
                 setp.lt.u32 %p0, %tries, {200000 if "try" in how else 2000000}; @%p0 bra {again}; trap;
                 {done}:""")

    def text(self) -> str:
        used: dict[str, int] = {}
        for stem, number in re.findall(r"%([a-z_]+)(\d*)", " ".join(self.body)):
            if not SPECIAL.fullmatch(stem):
                used[stem] = max(used.get(stem, 0), int(number) + 1 if number else 0)
        groups: dict[str, list[str]] = {}
        for stem, count in used.items():
            groups.setdefault(self.types.get(stem, "b32"), []).append(f"%{stem}<{count}>" if count else f"%{stem}")
        body = [f".reg .{kind} {', '.join(names)};" for kind, names in groups.items()] + self.variables + self.body
        code = "".join(("" if line.endswith(":") else "\t") + line.replace("+0]", "]") + "\n" for line in body)
        directives = "".join(f"{line}\n" for line in self.directives)
        return f"\n.visible .entry {self.name}({', '.join(self.params)})\n{directives}{{\n{code}\tret;\n}}\n"
