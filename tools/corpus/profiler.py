"""Reads a command's hardware counters with Nsight Compute."""

import csv
import statistics
import subprocess
import sys
import tempfile
from typing import Any, NamedTuple

CYCLES = ["gpc__cycles_elapsed.max", "gpu__time_duration.sum", "sm__cycles_active.avg"]
COUNTERS = [
    *(f"{unit}__cycles_elapsed.avg.per_second" for unit in ("sm", "lts", "dram")),
    "smsp__inst_executed.sum",
    "smsp__thread_inst_executed.sum",
    "sm__warps_active.avg.pct_of_peak_sustained_active",
    *(f"sm__inst_executed_pipe_{pipe}.sum" for pipe in ("alu", "fma", "fp64", "xu", "lsu", "uniform")),
    "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed",
    *(f"l1tex__t_{what}_pipe_lsu_mem_global_op_{op}.sum" for what in ("requests", "sectors") for op in ("ld", "st")),
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum",
    "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum",
    *(
        f"l1tex__data_{what}_mem_shared_op_{op}.sum"
        for what in ("pipe_lsu_wavefronts", "bank_conflicts_pipe_lsu")
        for op in ("ld", "st")
    ),
    *(f"lts__t_sectors_srcunit_tex_op_{op}.sum" for op in ("read", "read_lookup_hit", "write")),
    "dram__bytes_read.sum",
    "dram__bytes_write.sum",
    "launch__registers_per_thread",
    "launch__shared_mem_config_size",
    *(
        f"smsp__average_warps_issue_stalled_{why}_per_issue_active.ratio"
        for why in (
            "long_scoreboard",
            "short_scoreboard",
            "barrier",
            "math_pipe_throttle",
            "mio_throttle",
            "lg_throttle",
            "wait",
            "not_selected",
            "no_instruction",
            "gmma",
        )
    ),
]


class Profile(NamedTuple):
    kernel: str
    counters: dict[str, float]


def profile(command: list[str], metrics: list[str], warm: bool) -> list[Profile]:
    """The counters of each kernel launch. Each launch starts with empty caches, or, if warm, with what the last
    one left: then every pass runs the whole command again, so that the profiler saves and restores no memory."""
    caches = ["--cache-control", "none", "--replay-mode", "application"] if warm else ["--cache-control", "all"]
    with tempfile.NamedTemporaryFile("r") as log:
        subprocess.run(
            [
                "ncu",
                "--clock-control",
                "none",
                *caches,
                "--csv",
                "--page",
                "raw",
                "--print-units",
                "base",
                "--print-kernel-base",
                "mangled",
                "--log-file",
                log.name,
                "--metrics",
                ",".join(metrics),
                *command,
            ],
            stdout=subprocess.DEVNULL,
        )
        lines = log.readlines()
    sys.stderr.writelines(line for line in lines if line.startswith("==ERROR"))
    rows = list(csv.DictReader(line for line in lines if line.startswith('"')))[1:]
    return [
        Profile(
            row["Kernel Name"],
            {m: float(row[m].replace(",", "")) for m in metrics if row.get(m, "n/a") not in ("n/a", "")},
        )
        for row in rows
        if row["Kernel Name"] != "sweep_l2"
    ]


def measure(command: list[str], repeats: int, warm: bool) -> list[dict[str, Any]]:
    launches = []
    counted = profile(command, COUNTERS, warm)
    for launch, *runs in zip(counted, *(profile(command, CYCLES, warm) for _ in range(repeats)), strict=True):
        medians = {m: statistics.median(run.counters[m] for run in runs) for m in CYCLES}
        cycle_runs = [run.counters[CYCLES[0]] for run in runs]
        launches.append({"kernel": launch.kernel, **launch.counters, **medians, "cycle_runs": cycle_runs})
    return launches
