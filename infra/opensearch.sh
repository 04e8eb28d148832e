#!/usr/bin/env bash
# Runs one OpenSearch node with k-NN on loopback, without Docker, for development and tests.
#
#   infra/opensearch.sh start|stop [PORT]
#
# OPENSEARCH_DIR is where the program and its data go; OPENSEARCH_HEAP defaults to 1g.
set -euo pipefail
umask 022

readonly VERSION=3.5.0
readonly PLUGIN=org.opensearch.plugin:opensearch-knn:$VERSION.0:zip
readonly NOBODY=65534
readonly PATIENCE_SECONDS=180

if ((EUID == 0)); then
  # OpenSearch refuses to run as root, and nobody else may be able to read root's checkout.
  default_dir=/var/cache/mindcairn-opensearch
else
  default_dir=$(cd "$(dirname "$0")/.." && pwd)/.tools/opensearch
fi
dir=${OPENSEARCH_DIR:-$default_dir}
[[ $dir == /* ]] || dir=$PWD/$dir

readonly port=${2:-9200}
readonly url=http://127.0.0.1:$port
readonly prefix=$dir/$VERSION
readonly home=$prefix/libexec/opensearch
readonly node=$dir/node-$port

export OPENSEARCH_JAVA_HOME=$prefix/lib/jvm

fail() {
  echo "$*" >&2
  exit 1
}

need() {
  command -v "$1" >/dev/null ||
    fail "$1 is missing: install $2, or use Docker: docker compose -f infra/compose.yaml up --wait"
}

install() {
  [[ ! -d $home/plugins/opensearch-knn ]] || return 0
  need micromamba "it with your package manager"
  need mvn "Apache Maven"
  echo "Installing OpenSearch $VERSION and its k-NN plugin in $dir"
  mkdir -p "$dir"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "opensearch=$VERSION"
  mvn --batch-mode --quiet dependency:copy -Dartifact="$PLUGIN" -DoutputDirectory="$prefix"
  mkdir -p "$home/plugins"
  "$home/bin/opensearch-plugin" install --batch --silent \
    "file:${prefix// /%20}/opensearch-knn-$VERSION.0.zip"
}

configure() {
  mkdir -p "$node"/{config,data,logs,tmp}
  rm -f "$node/logs/http.ports"
  cp "$home/config/log4j2.properties" "$node/config"
  # The stock options write a log and heap dumps into the installation, which stays read-only.
  grep -Ev 'logs/|HeapDump|^-Xm[sx]' "$home/config/jvm.options" >"$node/config/jvm.options"
  printf -- '-Xm%s\n' {s,x}"${OPENSEARCH_HEAP:-1g}" >>"$node/config/jvm.options"
  cat >"$node/config/opensearch.yml" <<YAML
discovery.type: single-node
network.host: 127.0.0.1
http.port: $port
node.portsfile: true
path.data: "$node/data"
path.logs: "$node/logs"
# Else a nearly full disk makes every index read-only.
cluster.routing.allocation.disk.threshold_enabled: false
YAML
}

launch() {
  local command=("$home/bin/opensearch")
  if ((EUID == 0)); then
    need setpriv util-linux
    chown -R $NOBODY:$NOBODY "$node"
    command=(setpriv --reuid=$NOBODY --regid=$NOBODY --clear-groups "${command[@]}")
  fi
  set -m # Its own process group, so that it outlives this terminal's Ctrl-C.
  (
    cd "$node"
    export OPENSEARCH_PATH_CONF=$node/config OPENSEARCH_TMPDIR=$node/tmp
    exec nohup "${command[@]}"
  ) </dev/null >"$node.log" 2>&1 &
  echo $! >"$node.pid"
  set +m
}

# A recorded id may since have passed to another program, so its command line is checked too.
is_running() {
  [[ -f $node.pid && $(ps -ww -o args= -p "$(<"$node.pid")") == *"$home"* ]]
}

# The node writes http.ports once it has the port, so another server there is never taken for it.
is_ready() {
  [[ -f $node/logs/http.ports ]] &&
    curl --silent --fail --noproxy '*' --max-time 5 --output /dev/null \
      "$url/_cluster/health?wait_for_status=yellow&timeout=1s"
}

start() {
  need curl curl
  need ps procps
  if ! is_running; then
    install
    configure
    launch
    echo "Starting OpenSearch; its log is $node.log"
  fi
  local deadline=$((SECONDS + PATIENCE_SECONDS))
  until is_ready; do
    sleep 1
    is_running || fail "$(grep -m 5 -E 'Exception|ERROR|denied' "$node.log")"$'\n'"OpenSearch stopped: see $node.log"
    ((SECONDS < deadline)) || fail "OpenSearch is not ready after $PATIENCE_SECONDS s: see $node.log"
  done
  echo "OpenSearch is ready. To test with it: MINDCAIRN_TEST_OPENSEARCH=$url make test"
}

stop() {
  need ps procps
  if is_running; then
    kill "$(<"$node.pid")"
    local deadline=$((SECONDS + PATIENCE_SECONDS))
    while is_running; do
      ((SECONDS < deadline)) || fail "Process $(<"$node.pid") has not stopped: see $node.log"
      sleep 1
    done
    echo "OpenSearch has stopped. Its data stays in $node"
  else
    echo "No OpenSearch from this script is running on port $port."
  fi
  rm -f "$node.pid"
}

[[ $port =~ ^[0-9]+$ ]] || fail "The port must be a number, not '$port'."
case ${1:-} in
  start) start ;;
  stop) stop ;;
  *) fail "Usage: $0 start|stop [PORT]" ;;
esac
