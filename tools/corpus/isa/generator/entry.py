"""Lays forms out as a PTX entry."""

import re

from .forms import Form
from .inputs import SETS, N
from .opcodes import width


def layout(text: str) -> str:
    """One statement to a line."""
    text = re.sub(r"(?<=;) +(?!//)|(?<=\w:) +(?![ .])", "\n", text)
    lines = filter(None, map(str.strip, text.split("\n")))
    return "".join(
        line + "\n" if re.match(r"[\w$]+:$|[{}]$|(\.\w+ )?\.func", line) else f"\t{line}\n" for line in lines
    )


REGISTERS = {
    "%d8": "b8",
    "%d16": "b16",
    "%d32": "b32",
    "%d64": "b64",
    "%dp": "pred",
    "%pa": "pred",
    "%pb": "pred",
    "%pc": "pred",
    "%lane": "b32",
    "%p<8>": "pred",
    "%h<8>": "b16",
    "%r<16>": "b32",
    "%rd<8>": "b64",
    "%f<8>": "f32",
    "%fd<4>": "f64",
}


def kernel(name: str, forms: list[Form], setup: str, directives: str) -> tuple[str, dict[str, int]]:
    """The text of an entry, and the rows it reads of each input set."""
    code = layout(setup)
    for k, form in enumerate(forms):
        bits = width(form.kind)
        code += f"\n\t// {form.name}\n\tld.param.u64 %out, [out{k}];\n"
        body = f"mad.wide.u32 %at, %i, {bits // 8 * form.each}, %out;\n{form.body}\n"
        if "%dp" in form.body:
            body += "selp.b16 %d16, 1, 0, %dp; st.global.b8 [%at], %d16;"
        elif f"%d{bits}" in form.body:
            body += f"st.global.b{bits} [%at], %d{bits};"
        code += layout(body)
    used = sorted(set(re.findall(r"%p([abc])\b", code)))
    code = "".join(f"\tsetp.lt.s32 %p{row}, %rnd_{row}, 0;\n" for row in used) + code
    code = "\tmov.u32 %lane, %laneid;\n" * bool(re.search(r"%lane\b", code)) + code
    head = ".reg .b32 %t, %i, %n; .reg .b64 %out, %at;"
    head += "".join(
        f" .reg .{kind} {r};" for r, kind in REGISTERS.items() if re.search(re.sub(r"<\d+>", r"\\d+", r) + r"\b", code)
    )
    loads = "mov.u32 %t, %tid.x; mov.u32 %i, %ctaid.x; mov.u32 %n, %ntid.x; mad.lo.u32 %i, %i, %n, %t;"
    inputs = {}
    for source, (kind, _) in SETS.items():
        rows = sorted(set(re.findall(rf"%{source}_([abc])\b", code)))
        if rows or f"[in_{source}]" in code:
            inputs[source] = "abc".index(max(rows, default="c")) + 1
        if rows:
            register, size = kind if kind in ("f32", "f64") else f"b{width(kind)}", width(kind) // 8
            head += f" .reg .{register} {', '.join(f'%{source}_{row}' for row in rows)};"
            loads += f" ld.param.u64 %at, [in_{source}]; mad.wide.u32 %at, %i, {size}, %at;"
            loads += "".join(
                f" ld.global.{register} %{source}_{row}, [%at+{'abc'.index(row) * N * size}];" for row in rows
            )
    names = [f"in_{source}" for source in inputs] + [f"out{k}" for k in range(len(forms))]
    parameters = ",\n".join(f"\t.param .u64 {parameter}" for parameter in names)
    return (
        f"\n.visible .entry {name}(\n{parameters}\n){directives}\n{{\n{layout(head + ' ' + loads)}{code}\tret;\n}}\n",
        inputs,
    )
