#!/usr/bin/env bash
# One match across three network namespaces, of which the third is cut off for CUT_S seconds.
# It all happens inside a namespace of its own, so this machine's network is not touched.
# Arguments go to `scrutineer host`. It needs Linux, iproute2 and util-linux, and a build.
set -euo pipefail
[ "${INSIDE_NAMESPACE:-}" ] || INSIDE_NAMESPACE=1 exec unshare --map-root-user --net "$0" "$@"

cut_s=${CUT_S:-10}
scrutineer=(node "$(dirname "$0")/../../dist/cli/main.js")
work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; rm -rf "$work"' EXIT

cat >"$work/three.yaml" <<'YAML'
peers: 24
duration: 25 s
cheaters: [{ count: 3, cheat: teleport, start: 6 s, every: 1 s }]
corrupt_referees: [{ count: 4, lie: acquit }]
expect: [verdict_agreement == 1, detection_rate == 1, false_convictions == 0, false_suspicions == 0]
YAML

await_host() {
  until grep -q "$1" "$work/log"; do
    kill -0 "$host"
    sleep 0.1
  done
}

ip link set lo up
ip link add switch up type bridge
ip address add 192.0.2.100/24 dev switch
touch "$work/log"
"${scrutineer[@]}" host "$work/three.yaml" --listen 192.0.2.100 --machines 3 --out "$work/out" "$@" \
  2> >(tee "$work/log" >&2) &
host=$!
await_host '/invitation/'
address=$(grep -o '/ip4/.*' "$work/log")

for machine in 1 2 3; do
  unshare --net sleep infinity &
  holder=$!
  while [ "/proc/$holder/ns/net" -ef /proc/$$/ns/net ]; do sleep 0.05; done
  inside=(nsenter --target "$holder" --net)
  ip link add "port$machine" type veth peer name eth0 netns "$holder"
  ip link set "port$machine" master switch up
  "${inside[@]}" ip address add "192.0.2.$machine/24" dev eth0
  "${inside[@]}" ip link set eth0 up
  "${inside[@]}" ip link set lo up
  # Where the kernel allows it, each machine's clock is hours from the others'.
  clock=(unshare --time --monotonic $((machine * 10000)) --kill-child)
  "${clock[@]}" true 2>/dev/null || clock=()
  "${inside[@]}" "${clock[@]}" "${scrutineer[@]}" join "$address" &
  await_host "Admitted machine $machine"
done

await_host Playing
sleep 6
echo "Cutting machine 3 off for $cut_s s" >&2
# Its link stays up, and its packets vanish.
ip link set port3 nomaster
sleep "$cut_s"
ip link set port3 master switch
echo 'Machine 3 is plugged in again' >&2
wait "$host"

# The expectations would hold without a cut too.
node -e '
  const { cut_off_s, lost } = require(process.argv[1]).machines[2];
  if (!lost && cut_off_s < 0.9 * process.argv[2]) throw new Error("machine 3 was not cut off");
' "$work/out/result.json" "$cut_s"
