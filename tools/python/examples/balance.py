"""Finds how many DRAM channels a trace needs at each tensor rate. It needs only Python, and warpsim on PATH."""

import csv
import subprocess
import sys
from collections import defaultdict

RATES, CHANNELS = [256, 512, 1024, 2048], [10, 20, 40, 80]
TIME = "gpu__time_duration.sum"


def main(trace: str) -> None:
    command = ["warpsim", "sweep", trace, "--metrics", TIME, "--csv", "-"]
    for key, values in {"tensor.rate": RATES, "dram.channels": CHANNELS}.items():
        command += ["--vary", f"{key}={','.join(map(str, values))}"]
    rows = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()

    microseconds: defaultdict[tuple[int, int], float] = defaultdict(float)
    for row in csv.DictReader(rows):
        if row["error"]:
            sys.exit(row["error"])
        microseconds[int(row["tensor.rate"]), int(row["dram.channels"])] += float(row[TIME]) / 1000

    print("rate", *(f"{channels:>6} ch" for channels in CHANNELS), "  needs")
    for rate in RATES:
        times = {channels: microseconds[rate, channels] for channels in CHANNELS}
        enough = min(channels for channels, time in times.items() if time <= 1.05 * min(times.values()))
        print(f"{rate:>4}", *(f"{time:>6.1f} us" for time in times.values()), f"{enough:>4} ch")


if __name__ == "__main__":
    main(sys.argv[1])
