"""Runs a launch file on a real GPU through the CUDA driver API."""

import ctypes as c
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import launchfile as lf

MAP_TYPES = {"u16": 1, "s16": 1, "u32": 2, "s32": 3, "u64": 4, "s64": 5, "f16": 6, "f32": 7, "f64": 8, "bf16": 9}
SWEEP = b""".version 7.0
.target sm_70
.address_size 64
.global .align 32 .b8 unused[536870912];
.visible .entry sweep_l2() {
  .reg .u32 block, i;
  .reg .u64 at;
  mov.u32 block, %ctaid.x;
  mov.u32 i, %tid.x;
  mad.lo.u32 i, block, 256, i;
  mov.u64 at, unused;
  mad.wide.u32 at, i, 32, at;
  ld.volatile.global.u32 i, [at];
  ret;
}"""


def parameters(ptx: str, kernel: str) -> list[tuple[str, int]]:
    """(type, size) of each parameter of an entry."""
    entry = re.search(rf"\.entry\s+{re.escape(kernel)}\s*\(([^)]*)\)", re.sub(r"//.*", "", ptx))
    if not entry:
        raise ValueError(f"no entry {kernel}")
    found = []
    for text in filter(str.strip, entry[1].split(",")):
        kind, length = re.search(r"\.([busf])(8|16|32|64)\b", text), re.search(r"\[(\d+)\]", text)
        if not kind:
            raise ValueError(f"a parameter of {kernel} has no type: {text.strip()}")
        found.append((kind[1] + kind[2], int(kind[2]) // 8 * (int(length[1]) if length else 1)))
    return found


class Memory:
    """A case's buffers; without a GPU, addresses are zero."""

    def __init__(self, specs: dict[str, lf.Buffer]) -> None:
        self.specs, self.addresses = specs, dict.fromkeys(specs, 0)

    def tensormap(self, spec: lf.TensorMap) -> bytes:
        return bytes(128)

    def pack(self, arg: lf.Argument, kind: str = "") -> tuple[bytes, int]:
        """An argument's bytes and alignment."""
        if isinstance(arg, str):
            arg = {"buffer": arg}
        if not isinstance(arg, dict):
            if not kind:
                raise ValueError(f"the struct member {arg} must name its type")
            if kind[0] == "b":
                kind = ("f" if isinstance(arg, float) else "u") + kind[1:]
            arg = {kind: arg}
        if "buffer" in arg:
            address: int = self.addresses[arg["buffer"]] + arg.get("offset", 0)
            return address.to_bytes(8, "little"), 8
        ((key, value),) = arg.items()
        if key == "tensormap":
            return self.tensormap(value), 64
        if key != "struct":
            data = lf.from_numbers([value], key).tobytes()
            return data, len(data)
        data, widest = b"", 1
        for part, align in map(self.pack, value):
            data, widest = data + bytes(-len(data) % align) + part, max(widest, align)
        return data + bytes(-len(data) % widest), widest

    def arguments(self, ptx: str, launch: lf.Launch) -> Iterator[bytes]:
        declared = parameters(ptx, launch["kernel"])
        if len(declared) != len(launch["args"]):
            raise ValueError(f"{launch['kernel']} takes {len(declared)} arguments")
        for arg, (kind, size) in zip(launch["args"], declared, strict=True):
            data = self.pack(arg, kind)[0]
            if len(data) > size or (len(data) < size and not (isinstance(arg, dict) and "struct" in arg)):
                raise ValueError(f"argument {arg} is {len(data)} bytes, its parameter {size}")
            yield data.ljust(size, b"\0")


class Attribute(c.Structure):
    _fields_ = [("id", c.c_int), ("pad", c.c_int), ("value", c.c_uint * 16)]


class Config(c.Structure):
    _fields_ = [
        ("dims", c.c_uint * 6),
        ("shared", c.c_uint),
        ("stream", c.c_void_p),
        ("attributes", c.POINTER(Attribute)),
        ("count", c.c_uint),
    ]


def cu(name: str, *args: object) -> None:
    driver = c.CDLL("libcuda.so.1")
    if code := getattr(driver, name)(*args):
        text = c.c_char_p()
        driver.cuGetErrorName(code, c.byref(text))
        raise RuntimeError(f"{name}: {(text.value or b'').decode()}")


class DeviceMemory(Memory):
    def tensormap(self, spec: lf.TensorMap) -> bytes:
        room = c.create_string_buffer(256)
        aligned, rank = (c.addressof(room) + 127) & ~127, len(spec["dims"])
        cu(
            "cuTensorMapEncodeTiled",
            c.c_void_p(aligned),
            MAP_TYPES.get(self.specs[spec["buffer"]]["type"], 0),
            rank,
            c.c_void_p(self.addresses[spec["buffer"]]),
            (c.c_uint64 * 5)(*spec["dims"]),
            (c.c_uint64 * 5)(*spec.get("strides", [])),
            (c.c_uint * 5)(*spec["box"]),
            (c.c_uint * 5)(*[1] * 5),
            0,
            [0, 32, 64, 128].index(spec.get("swizzle", 0)),
            0,
            0,
        )
        return c.string_at(aligned, 128)


def three(sizes: list[int]) -> list[int]:
    return ([*sizes, 1, 1])[:3]


def sweep_l2() -> c.c_void_p:
    """Pushes what the uploads left in L2 out of it, by reading every sector of 512 MB that no case uses."""
    module, function = c.c_void_p(), c.c_void_p()
    cu("cuModuleLoadData", c.byref(module), SWEEP)
    cu("cuModuleGetFunction", c.byref(function), module, b"sweep_l2")
    cu("cuLaunchKernel", function, 65536, 1, 1, 256, 1, 1, 0, None, None, None)
    cu("cuCtxSynchronize")
    return module


def execute(case: Path, warm: bool) -> dict[str, lf.Array]:
    """Runs a launch file on the GPU and returns its buffers. A warm case starts with none of them in L2."""
    spec = lf.read_launch_file(case)
    ptx = (case / spec["ptx"]).read_text()
    context, module = c.c_void_p(), c.c_void_p()
    cu("cuInit", 0)
    cu("cuDevicePrimaryCtxRetain", c.byref(context), 0)
    cu("cuCtxSetCurrent", context)
    cu("cuModuleLoadData", c.byref(module), ptx.encode())
    memory, arrays = DeviceMemory(spec["buffers"]), {}
    for name, buffer in spec["buffers"].items():
        data = arrays[name] = np.array(lf.contents(buffer, case))
        address = c.c_uint64()
        if buffer.get("symbol"):
            cu("cuModuleGetGlobal_v2", c.byref(address), None, module, name.encode())
        else:
            cu("cuMemAlloc_v2", c.byref(address), c.c_size_t(data.nbytes))
        cu("cuMemcpyHtoD_v2", address, c.c_void_p(data.ctypes.data), c.c_size_t(data.nbytes))
        memory.addresses[name] = address.value
    sweeper = sweep_l2() if warm else None  # unloaded last: freeing memory could touch the caches
    for launch in spec["launches"]:
        function = c.c_void_p()
        cu("cuModuleGetFunction", c.byref(function), module, launch["kernel"].encode())
        config = Config((c.c_uint * 6)(*three(launch["grid"]), *three(launch["block"])), launch.get("shared", 0))
        if config.shared:
            cu("cuFuncSetAttribute", function, 8, config.shared)
        if "cluster" in launch:
            config.attributes, config.count = c.pointer(Attribute(4, 0, (c.c_uint * 16)(*three(launch["cluster"])))), 1
        args = [c.create_string_buffer(data, len(data)) for data in memory.arguments(ptx, launch)]
        cu("cuLaunchKernelEx", c.byref(config), function, (c.c_void_p * len(args))(*map(c.addressof, args)), None)
        cu("cuCtxSynchronize")
    for name, data in arrays.items():
        address = c.c_uint64(memory.addresses[name])
        cu("cuMemcpyDtoH_v2", c.c_void_p(data.ctypes.data), address, c.c_size_t(data.nbytes))
        if not spec["buffers"][name].get("symbol"):
            cu("cuMemFree_v2", address)
    for loaded in filter(None, (module, sweeper)):
        cu("cuModuleUnload", loaded)
    return arrays
