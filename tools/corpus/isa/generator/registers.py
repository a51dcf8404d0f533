"""Special registers."""

from .forms import op
from .opcodes import expand
from .suite import Suite


def special_registers(suite: Suite) -> None:
    index = """mov.u32 %r0, %ctaid.z; mad.lo.u32 %i, %r0, 2, 0; mov.u32 %r0, %ctaid.y; add.u32 %i, %i, %r0;
        mov.u32 %r0, %ctaid.x; mad.lo.u32 %i, %i, 3, %r0; mov.u32 %r0, %tid.z; mad.lo.u32 %i, %i, 3, %r0;
        mov.u32 %r0, %tid.y; mad.lo.u32 %i, %i, 2, %r0; mad.lo.u32 %i, %i, 7, %t;"""
    names = (
        expand("%{tid|ntid|ctaid|nctaid}.{x|y|z}")
        + expand("%lanemask_{eq|lt|le|gt|ge}")
        + ["%laneid", "%dynamic_smem_size", "WARP_SZ"]
    )
    suite.case(
        "special_registers",
        "Special registers in a three-dimensional launch.",
        [op("mov.u32", "u32", name, name.strip("%")) for name in names]
        + [
            op("mov.u16", "u16", "%tid.y", "tid.y"),
            op("cvt.u64.u32", "u64", "%ctaid.x", "ctaid.x"),
            op("mad.lo.u32", "u32", "%r2, 16, %r1", "tid as a vector", "mov.v4.u32 {%r0, %r1, %r2, %r3}, %tid;"),
            *(
                op(
                    "setp.le.u64",
                    "pred",
                    "%rd0, %rd1",
                    f"{name} never falls",
                    f"mov.u64 %rd0, %{name}; mov.u64 %rd1, %{name};",
                )
                for name in ("clock64", "globaltimer")
            ),
            *(
                op(
                    "setp.lt.u32",
                    "pred",
                    "%r0, %r1",
                    f"{name} below n{name}",
                    f"mov.u32 %r0, %{name}; mov.u32 %r1, %n{name};",
                )
                for name in ("smid", "warpid")
            ),
        ],
        grid=[3, 2, 2],
        block=[7, 2, 3],
        setup=index,
        shared=1000,
    )
