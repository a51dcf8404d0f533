"""Video instructions: types, selectors and second operations are drawn at random."""

import random
import re

from .comparisons import ORDER
from .forms import Form, program
from .opcodes import expand
from .suite import Suite


def video_form(rng: random.Random, opcode: str) -> Form:
    def types(count: int) -> str:
        return "".join(rng.choice([".u32", ".s32"]) for _ in range(count))

    def maybe(*choices: str) -> str:
        return rng.choice(["", rng.choice(choices)])

    parts = [".b0", ".b1", ".b2", ".b3", ".h0", ".h1"]
    name = opcode + (
        types(2) + "." + rng.choice(expand(ORDER))
        if "set" in opcode
        else types(2) + ".u32"
        if "vsh" in opcode
        else types(3)
    )
    saturate = maybe(".sat") * ("set" not in opcode)
    d, a, b, c = "d", "a" + maybe(*parts), "b" + maybe(*parts), "c"
    if opcode[-1] in "24":
        lanes, letter = int(opcode[-1]), ".h" if opcode[-1] == "2" else ".b"
        name += saturate or maybe(".add")
        d += maybe(letter + "".join(map(str, sorted(rng.sample(range(lanes), rng.randint(1, lanes)), reverse=True))))
        a, b = (x + maybe(letter + "".join(str(rng.randrange(2 * lanes)) for _ in range(lanes))) for x in "ab")
    elif opcode == "vmad":
        style = rng.choice(["", "", ".po", "-a", "-c"])
        name += ".po" * (style == ".po") + saturate + maybe(".shr7", ".shr15")
        a, c = "-" * (style == "-a") + a, "-" * (style == "-c") + c
    else:
        style = rng.choice(["plain", "second", "merge"])
        name += saturate + rng.choice([".clamp", ".wrap"]) * ("vsh" in opcode)
        name += rng.choice([".add", ".min", ".max"]) * (style == "second")
        d, c = d + rng.choice(parts) * (style == "merge"), c * (style != "plain")
    written = ", ".join(filter(None, [d, a, b, c]))
    registers = {"d": "%d32", "a": "%i32_a", "b": "%shift_a" if "vsh" in opcode else "%i32_b", "c": "%i32_c"}
    return program(
        f"{name}({written})", name + " " + re.sub(r"(?<![.\w])[abcd]", lambda m: registers[m[0]], written) + ";"
    )


def follows_manual(form: Form) -> bool:
    """False for the kinds of video form in which the H100 was seen to depart from the PTX ISA's pseudocode."""
    return not re.search(r"\.(min|max)\(|^v[a-z]+\..*\.sat.*\(d\.|shr\d+\(.*-", form.name)


def video(suite: Suite) -> None:
    rng = random.Random(suite.seed)
    scalar = [video_form(rng, o) for o in expand("v{add|sub|absdiff|min|max|shl|shr|mad|set}") for _ in range(5)]
    simd = [video_form(rng, o) for o in expand("v{add|sub|avrg|absdiff|min|max|set}{2|4}") for _ in range(4)]
    suite.case("video_scalar", "Scalar video instructions.", [form for form in scalar if follows_manual(form)])
    suite.case("video_simd", "Video instructions on two halves or four bytes.", simd)
    suite.case(
        "hardware_video",
        "Video forms that may depart from the manual: a second min or max, sat with a merge,"
        " a negated and scaled vmad.",
        [form for form in scalar if not follows_manual(form)],
    )
