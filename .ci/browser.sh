# shellcheck shell=bash

# need_browser installs Debian's headless Chromium for the test of --report, unless there is a Chromium.
need_browser() {
  local name
  for name in chromium-headless-shell chromium chromium-browser google-chrome; do
    ! command -v "$name" >/dev/null || return 0
  done
  if ! command -v apt-get >/dev/null; then
    echo "Install Chromium, to test the page of --report" >&2
    return 0
  fi
  debian_install chromium-headless-shell fonts-dejavu-core
}
