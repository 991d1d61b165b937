# shellcheck shell=bash
# For scripts to source from the checkout's root. Gives them a folder in $scratch, and a broker that
# `tenure` and `tenure-worker` will find. The folder and all background jobs go when the script ends.

export PATH=$PWD/build/bin:$PATH
unset "${!TENURE_@}"
scratch=$(mktemp -d)

clean_up() {
  # Bash would announce each job that it sees killed.
  exec 2>/dev/null
  local job
  for job in $(jobs -pr); do kill -KILL "$job" || true; done
  wait
  rm -rf "$scratch"
}
trap clean_up EXIT

# Repeats a command until it succeeds. After a minute, or if the broker has ended, shows the logs.
wait_until() {
  local limit=$((SECONDS + 60))
  until "$@"; do
    if ((SECONDS > limit)) || ! kill -0 "$broker" 2>/dev/null; then
      echo "Gave up waiting for: $*" >&2
      tail "$scratch"/*.log >&2
      exit 1
    fi
    sleep 0.05
  done
}

tenure-broker --listen 127.0.0.1:0 --data "$scratch/data" 2>"$scratch/broker.log" &
broker=$!
wait_until grep -qs 'listening on' "$scratch/broker.log"
TENURE_BROKER=$(sed -n 's/.*listening on \([0-9.:]*[0-9]\).*/\1/p' "$scratch/broker.log")
export TENURE_BROKER
