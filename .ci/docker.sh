# shellcheck shell=bash
# A Docker engine of the tests' own. It needs root, and leaves the host's network alone.

need_docker() {
  PATH=$PATH:/usr/sbin
  ! command -v dockerd >/dev/null || return 0
  echo "Installing Debian's Docker engine"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends docker.io >/dev/null
}

# with_docker COMMAND... runs a command with TROUPE_TEST_DOCKER set to a new engine's address.
with_docker() (
  if [[ -n ${TROUPE_TEST_DOCKER:-} ]]; then
    "$@"
    exit
  fi
  if ((EUID != 0)); then
    echo "Only root can start a Docker engine; set TROUPE_TEST_DOCKER to the address of one" >&2
    "$@"
    exit
  fi
  need_docker
  dir=$(mktemp -d /tmp/troupe-docker.XXXXXX) # a socket's path must be short
  host=unix://$dir/docker.sock
  dockerd -H "$host" --data-root "$dir/data" --exec-root "$dir/exec" --pidfile "$dir/pid" \
    --bridge=none --iptables=false --ip-forward=false --ip-masq=false </dev/null >"$dir/log" 2>&1 &
  engine=$!
  trap 'stop_docker "$engine" "$dir"' EXIT
  deadline=$((SECONDS + 120))
  until grep -qs 'API listen on' "$dir/log"; do
    if ! kill -0 "$engine" 2>/dev/null || ((SECONDS > deadline)); then
      echo "The Docker engine has not started:" >&2
      tail -n 20 "$dir/log" >&2
      exit 1
    fi
    sleep 0.2
  done
  TROUPE_TEST_DOCKER=$host "$@"
)

stop_docker() {
  local pid=$1 dir=$2
  kill "$pid" 2>/dev/null || true
  wait "$pid" || true
  # The engine leaves the namespace of the host's network mounted, if a container has used it.
  umount "$dir/exec/netns/default" 2>/dev/null || true
  rm -rf "$dir" || true
}
