#!/bin/sh
# Compiles the examples to PTX with nvcc. Source paths are cut to file names, so that the result is the same anywhere.
set -eu
cd "$(dirname "$0")/inputs"
for source in *.cu; do
	ptx=$(nvcc -ptx -lineinfo -arch=compute_80 -o /dev/stdout "$source")
	printf '%s\n' "$ptx" | sed -E '/^[[:space:]]*\.file/s|"[^"]*/|"|' >"${source%.cu}.ptx"
done
