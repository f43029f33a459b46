# shellcheck shell=bash

# need_browser installs Debian's headless Chromium for the test of --report, unless there is a Chromium.
need_browser() {
  local name as_root=()
  for name in chromium-headless-shell chromium chromium-browser google-chrome; do
    ! command -v "$name" >/dev/null || return 0
  done
  if ! command -v apt-get >/dev/null; then
    echo "Install Chromium, to test the page of --report" >&2
    return 0
  fi
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing Chromium"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends chromium-headless-shell fonts-dejavu-core >/dev/null
}
