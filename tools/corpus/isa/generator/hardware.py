"""What PTX leaves open but the H100 answers the same way every time."""

from .bits import bit_fields
from .forms import TILE, op, ops, program
from .opcodes import INTS
from .suite import Suite
from .warps import HALVES


def hardware(suite: Suite) -> None:
    ints = "{" + "|".join(INTS) + "}"
    suite.case(
        "hardware_int_division",
        "Integer division by zero, and the most negative number over -1.",
        ops("{div|rem}." + ints, 2),
    )
    suite.case(
        "hardware_misc",
        "Bit fields past 255, a carry read as a borrow, an elected lane, and the machine's sizes.",
        [
            *bit_fields("shift"),
            op("subc.u32", "u32", "%i32_c, 0", "after add.cc", "add.cc.u32 %r0, %i32_a, %i32_b;"),
            op("addc.u32", "u32", "%i32_c, 0", "after sub.cc", "sub.cc.u32 %r0, %i32_a, %i32_b;"),
            program("elect.sync(two masks)", HALVES + " elect.sync %d32|%p1, %r1;"),
            op("mov.u32", "u32", "tile", "address of the first shared variable", "st.shared.u32 [tile], 0;"),
            *(op("mov.u32", "u32", f"%{name}", name) for name in ("nsmid", "nwarpid", "total_smem_size")),
        ],
        module=TILE,
    )
