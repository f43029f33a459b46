# shellcheck shell=bash
# The arm64 kernels, tested under an emulator.

# need_arm64 installs the emulator, and the assembler that checks the generator's encodings.
need_arm64() {
  command -v qemu-aarch64 >/dev/null || debian_install qemu-user
  command -v llvm-mc >/dev/null || debian_install llvm
}

# test_arm64 runs the short tests of each package that has NEON kernels.
test_arm64() {
  local packages
  mapfile -t packages < <(find ./tiles -name neon_arm64.s -printf '%h\n')
  GOARCH=arm64 go test -short -exec qemu-aarch64 "${packages[@]}"
}

# fused_on_arm64 lists the lines of some packages at which Go fuses a product with a sum unasked.
fused_on_arm64() {
  GOARCH=arm64 go build -gcflags='-dwarf=false -d=fmahash=vy' "$@" 2>&1 | sed -nE 's/^fmahash triggered ([^ ]+).*/\1/p'
}
