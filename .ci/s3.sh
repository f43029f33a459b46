# shellcheck shell=bash
# An S3 server of the tests' own, on loopback.

# need_s3 puts conda-forge's MinIO on PATH.
need_s3() {
  local prefix=$tools_dir/minio
  PATH=$PATH:$prefix/bin
  ! command -v minio >/dev/null || return 0
  echo "Installing MinIO in $prefix"
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge minio-server
}

# with_s3 COMMAND... runs a command with TROUPE_TEST_S3 set to a new server's URL, which holds its keys.
with_s3() (
  if [[ -n ${TROUPE_TEST_S3:-} ]]; then
    "$@"
    exit
  fi
  need_s3
  s3_dir=$(mktemp -d)
  secret=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
  # MinIO cannot pick a port, so take one below those that the system hands out.
  for ((port = 20000 + RANDOM % 10000; ; port++)); do
    (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null || break
  done
  MINIO_ROOT_USER=troupe MINIO_ROOT_PASSWORD=$secret MINIO_UPDATE=off MINIO_BROWSER=off MINIO_CI_CD=on \
    minio server --address "127.0.0.1:$port" --certs-dir "$s3_dir/certs" "$s3_dir/data" </dev/null >"$s3_dir/log" 2>&1 &
  s3_server=$!
  trap 'kill "$s3_server" 2>/dev/null || true; wait "$s3_server" || true; rm -rf "$s3_dir"' EXIT
  deadline=$((SECONDS + 60))
  until grep -q 'API:' "$s3_dir/log"; do
    if ! kill -0 "$s3_server" 2>/dev/null || ((SECONDS > deadline)); then
      echo "MinIO has not started:" >&2
      tail -n 20 "$s3_dir/log" >&2
      exit 1
    fi
    sleep 0.2
  done
  TROUPE_TEST_S3=http://troupe:$secret@127.0.0.1:$port "$@"
)
