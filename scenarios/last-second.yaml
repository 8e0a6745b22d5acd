# Cheating does not win. In the last second one ship hops from target to target, and signs by far the
# best score. Half of the peers cover for it, so most often no audit sees that segment. But a place
# counts only once its whole chain has been replayed, and that convicts it.
#
#   scrutineer sweep last-second --vary corrupt_referees.0.lie=abstain,acquit --vary cheaters.0.hide=false,true
name: last-second
peers: 16
duration: 10 s
network: { transport: virtual, latency: 40 ms }
cheaters:
  - { cheat: hop, start: 9.025 s }
corrupt_referees:
  - { count: 50%, lie: abstain }
expect:
  - cheaters > 0
  - stolen_places == 0
  - podium_agreement == 1
  - false_convictions == 0
