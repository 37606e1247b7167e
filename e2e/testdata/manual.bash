# What the manual's commands run in. A reader would give each server a terminal, and answer questions.
set -euo pipefail

servers=()
stop_servers() {
  for pid in "${servers[@]}"; do kill "$pid" && wait "$pid"; done
  servers=()
}
trap stop_servers EXIT

start_server() {
  [ "$1" != standalone ] || stop_servers
  local log
  log=$(mktemp server-XXXX.log)
  "$TESTED_WEFT" "$@" >"$log" 2>&1 &
  servers+=($!)
  until grep -q msg=ready "$log"; do
    kill -0 $! || { cat "$log" >&2 && false; }
    sleep 0.05
  done
  if [ "$1" = standalone ] && [ -z "${WEFT_TOKEN-}" ]; then # the reader pastes the line that it prints
    until grep -q 'export WEFT_TOKEN' "$log"; do sleep 0.05; done
    eval "$(grep 'export WEFT_TOKEN' "$log")"
  fi
}

weft() {
  case $1 in
  standalone | ingress | directory | store | egress) start_server "$@" ;;
  repartition) stop_servers && "$TESTED_WEFT" "$@" ;;
  erase | retention) "$TESTED_WEFT" "$@" <<<y ;;
  *) "$TESTED_WEFT" "$@" ;;
  esac
}

# OpenTSDB's own command, as tsdb scan --import prints.
tsdb() { echo "sys.cpu.user 1420070400 42.5 host=web01"; }
