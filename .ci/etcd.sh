# shellcheck shell=bash
# An etcd of the tests' own, on loopback.

# need_etcd puts one on PATH: conda-forge's where there is micromamba, and otherwise Debian's.
need_etcd() {
  local prefix=$tools_dir/etcd
  PATH=$PATH:$prefix/bin:$prefix/usr/bin
  ! command -v etcd >/dev/null || return 0
  echo "Installing etcd in $prefix"
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge etcd
  else
    # Unpacked and not installed, which would start a service.
    mkdir -p "$prefix"
    (cd "$prefix" && apt-get update -qq && apt-get download -qq etcd-server && dpkg-deb -x etcd-server_*.deb .)
  fi
}

# with_etcd COMMAND... runs a command with TROUPE_TEST_ETCD set to a new etcd's URL.
with_etcd() (
  if [[ -n ${TROUPE_TEST_ETCD:-} ]]; then
    "$@"
    exit
  fi
  need_etcd
  etcd_dir=$(mktemp -d)
  etcd --data-dir "$etcd_dir/data" --listen-client-urls http://127.0.0.1:0 --advertise-client-urls http://127.0.0.1:0 \
    --listen-peer-urls http://127.0.0.1:0 --enable-grpc-gateway=false --logger zap </dev/null >"$etcd_dir/log" 2>&1 &
  server=$!
  trap 'kill "$server" 2>/dev/null || true; wait "$server" || true; rm -rf "$etcd_dir"' EXIT
  deadline=$((SECONDS + 60))
  until address=$(sed -nE 's/.*serving client traffic insecurely.*"address":"([^"]+)".*/\1/p;T;q' "$etcd_dir/log") && [[ -n $address ]]; do
    if ! kill -0 "$server" 2>/dev/null || ((SECONDS > deadline)); then
      echo "etcd has not started:" >&2
      tail -n 20 "$etcd_dir/log" >&2
      exit 1
    fi
    sleep 0.2
  done
  TROUPE_TEST_ETCD=http://$address "$@"
)
