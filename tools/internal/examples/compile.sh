#!/bin/sh
# Compiles the examples, or those named, to PTX with nvcc.
# Source paths are cut to file names, so that the result is the same anywhere.
set -eu
cd "$(dirname "$0")/inputs"
[ $# -gt 0 ] || set -- *.cu
for source; do
	arch=80 output=${source%.cu}.ptx
	[ "$source" != hopper.cu ] || arch=90a
	nvcc -ptx -lineinfo -arch=compute_$arch -o "$output" "$source"
	ptx=$(sed -E '/^[[:space:]]*\.file/s|"[^"]*/|"|' "$output")
	printf '%s\n' "$ptx" >"$output"
done
