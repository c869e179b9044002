#!/usr/bin/env bash
# The demo. It takes a folder for its binaries, and needs the tools on PATH.
set -euo pipefail

out=$(realpath -m "${1:?usage: run.sh OUTPUT_FOLDER}")
mkdir -p "$out"
cd "$(dirname "$0")"

heading() { printf '\n== %s\n\n' "$*"; }

show() {
  echo "\$ ${*//"$out"/\$OUT}"
  "$@" 2>&1
}

cat <<'END'
A full-warp reduction stands in a branch that one lane takes, as reported in
https://github.com/NVIDIA/cuda-samples/issues/398. What that lane reads from the
other 31 is undefined. Where it is zero, 32 ones sum to 1 and nothing fails.
END

heading "1. Upstream MLIR accepts the untyped kernel, and compiles it"
show mlir-opt untyped.mlir --nvvm-attach-target=chip=sm_90 --convert-scf-to-cf \
  --convert-gpu-to-nvvm --reconcile-unrealized-casts --gpu-module-to-binary=format=isa \
  -o "$out/untyped.mlir"
echo "No error and no warning."

heading "2. With the lanes in the type, it is a compile error"
if show warp-opt typed.mlir -o /dev/null; then
  echo "error: warp-opt accepted the bug" >&2
  exit 1
fi

heading "3. The fixed kernel sums 32 ones, on the simulator"
show warp-run fixed.mlir --arg 32xi32=1 --arg 1xi32=0 --print 1

heading "4. It compiles for both vendors"
show warp-compile fixed.mlir --target sm_90 --emit ptx -o "$out/sum.ptx"
show grep redux "$out/sum.ptx"
show warp-compile fixed.mlir --target sm_90 --emit cubin -o "$out/sum.cubin"
show warp-compile fixed.mlir --target gfx1100 --emit hsaco -o "$out/sum.hsaco"
echo
for binary in "$out"/sum.{cubin,hsaco}; do
  echo "$binary: $(wc -c <"$binary") bytes, compiled but not run"
done
