"""Records what an sm_90 GPU and its driver do with tensor maps: python measure.py FOLDER

FOLDER/h100.jsonl gets a line for each case of cases.py, and FOLDER/changes.npz the bits that each one changed.
"""

import ctypes
import json
import multiprocessing
import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from cases import Record, all_cases

# Each case with the GPU's buffer after it.
Results = list[tuple[Record, bytes]]

MAP_AT, WORKERS = 81920, 12
SPECIALS = [0, 0x80000000, 1, 0x807FFFFF, 0x7F800000, 0xFF800000, 0x7FC00001, 0xFF800001, 0x7F7FFFFF, 0x3F801000,
            0x3F803000, 0x00001000, 0x00003000, 0x00800000, 0x80800001, 0x7FFFFFFF, 0x007FF000]  # fmt: skip


def contents(floats: bool) -> bytes:
    """Each 16 bits hold their own number, or else a third of the words are awkward floats and the rest random."""
    if not floats:
        return np.arange(MAP_AT // 2, dtype=np.uint16).tobytes()
    words = np.arange(MAP_AT // 4, dtype=np.uint32) * np.uint32(0x9E3779B1)
    words ^= words >> 15
    words *= np.uint32(0x85EBCA6B)
    words ^= words >> 13
    return np.where(words % 3 == 0, np.array(SPECIALS, np.uint32)[words % len(SPECIALS)], words).tobytes()


def encode(cuda: ctypes.CDLL, m: Record, base: int) -> bytes | None:
    def array(kind: type[ctypes.c_int | ctypes.c_uint32 | ctypes.c_uint64], key: str) -> object:
        return (kind * 8)(*m.get(key, []))

    space = ctypes.create_string_buffer(256)
    at = ctypes.addressof(space) + 63 & ~63
    head = [ctypes.c_void_p(at), m["Type"], len(m["Sizes"]), ctypes.c_void_p(base + m["Address"])]
    head += [array(ctypes.c_uint64, "Sizes"), array(ctypes.c_uint64, "Strides")]
    tail = [array(ctypes.c_uint32, "ElementStrides")]
    tail += [m.get(key, 0) for key in ("Interleave", "Swizzle", "Promotion", "Fill")]
    if "Box" in m:
        status = cuda.cuTensorMapEncodeTiled(*head, array(ctypes.c_uint32, "Box"), *tail)
    else:
        corners = [array(ctypes.c_int, "Lower"), array(ctypes.c_int, "Upper")]
        status = cuda.cuTensorMapEncodeIm2col(*head, *corners, m["Channels"], m["Pixels"], *tail)
    return None if status else ctypes.string_at(at, 128)


def relative(descriptor: bytes, base: int) -> str:
    return ((int.from_bytes(descriptor[:8], "little") - base).to_bytes(8, "little") + descriptor[8:64]).hex()


def launch(cuda: ctypes.CDLL, case: Record, buffer: ctypes.c_uint64, memory: ctypes.Array[ctypes.c_char]) -> int:
    text = Path(__file__).with_name("kernel.ptx").read_text()
    text = text.replace("REPLACE", case.get("Replace", "")).replace("COPY", case["Copy"])
    module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
    if cuda.cuModuleLoadData(ctypes.byref(module), text.encode()):
        raise ValueError(f"the assembler refuses {case}")
    cuda.cuModuleGetFunction(ctypes.byref(kernel), module, b"k")
    cuda.cuMemcpyHtoD_v2(buffer, memory, ctypes.c_size_t(len(memory)))
    cuda.cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, None, (ctypes.c_void_p * 1)(ctypes.addressof(buffer)), None)
    return int(cuda.cuMemcpyDtoH_v2(memory, buffer, ctypes.c_size_t(len(memory))))


def run_until_fault(cases: list[Record]) -> Results:
    """A fault ends the process's use of the GPU, so the caller goes on in another."""
    cuda, context, buffer = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_uint64()
    if (
        cuda.cuInit(0)
        or cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
        or cuda.cuCtxSetCurrent(context)
        or cuda.cuMemAlloc_v2(ctypes.byref(buffer), ctypes.c_size_t(1 << 20))
    ):
        raise RuntimeError("no GPU")
    results = []
    for case in cases:
        descriptor = encode(cuda, case["Map"], buffer.value)
        results.append((case, b""))
        case["Encoded"] = relative(descriptor, buffer.value) if descriptor else ""
        if descriptor is None or "Copy" not in case:
            continue
        memory = ctypes.create_string_buffer(contents("Floats" in case) + descriptor, MAP_AT + 132)
        if fault := launch(cuda, case, buffer, memory):
            case["Fault"] = fault
            break
        after = memory.raw
        case.update(Checksum=zlib.crc32(after[:MAP_AT]), Bytes=int.from_bytes(after[-4:], "little"))
        if "Replace" in case:
            case["Replaced"] = relative(after[MAP_AT:], buffer.value)
        results[-1] = (case, after)
    return results


def run_all(cases: list[Record]) -> Results:
    results: Results = []
    while len(results) < len(cases):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            results += process.submit(run_until_fault, cases[len(results) :]).result()
    return results


def main() -> None:
    folder, cases = Path(sys.argv[1]), all_cases()
    results: Results = [(case, b"") for case in cases]
    with ProcessPoolExecutor(WORKERS) as pool:
        for i, share in enumerate(pool.map(run_all, [cases[i::WORKERS] for i in range(WORKERS)])):
            results[i::WORKERS] = share
    lines = [json.dumps(case, separators=(",", ":")) + "\n" for case, _ in results]
    (folder / "h100.jsonl").write_text("".join(lines))
    changes = {
        str(i): np.frombuffer(after[:MAP_AT], np.uint8) ^ np.frombuffer(contents("Floats" in case), np.uint8)
        for i, (case, after) in enumerate(results)
        if after
    }
    np.savez_compressed(folder / "changes.npz", allow_pickle=False, **changes)
    print(len(cases), "cases,", sum("Fault" in case for case, _ in results), "faults")


if __name__ == "__main__":
    main()
