"""Builds the engine into the wheel. GOOS and GOARCH choose another platform's, and TROUPE_VERSION names a release."""

import os
import shutil
import subprocess
import tempfile
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

RELEASE = os.environ.get("TROUPE_VERSION", "")
VERSION = RELEASE.removeprefix("v").replace("-", "+", 1) or "0+source"

# The binary is static, so it runs with any C library. Go sets the oldest macOS.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class BuildEngine(BuildHookInterface[BuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("go"):
            raise SystemExit("Installing troupe from source builds its engine, which needs Go 1.26 or later: see https://go.dev/dl. A wheel needs no Go.")
        system, architecture = self.go("env", "GOOS", "GOARCH").split()
        name = "troupe.exe" if system == "windows" else "troupe"
        self.scratch = tempfile.TemporaryDirectory()
        # An editable install runs from the checkout, and looks for the engine there.
        binary = os.path.join(os.path.join(self.root, "cmd/python/troupe/bin") if version == "editable" else self.scratch.name, name)
        module = self.go("list", "-m").strip()
        self.go("build", "-trimpath", f"-ldflags=-s -w -X {module}/cmd/internal/cli.release={RELEASE}", "-o", binary, "./cmd/troupe")
        if version != "editable":
            build_data["force_include"][binary] = f"troupe/bin/{name}"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{PLATFORMS.get(f'{system}/{architecture}', 'any')}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()

    def go(self, *args: str) -> str:
        return subprocess.check_output(["go", *args], cwd=self.root, env=os.environ | {"CGO_ENABLED": "0"}, text=True)
