# Five architectures on slow uplinks, in a game that is dear to check. The cheaters cover for each other.
#
#   scrutineer sweep who-wins --vary peers=8,16,32,64 --vary cheaters.0.count=0,10%,50% --vary server.lie=none,acquit
peers: 16
duration: 12 s
network:
  transport: virtual
  latency: data/four-regions.csv
  jitter: 5 ms
  bandwidth: { up: 2 Mbit/s, down: 20 Mbit/s }
  update_rate: 20
  signatures: modelled
referees: { check_time: 40 ms }
cheaters:
  - { count: 10%, cheat: drift, start: 1.5 s, lie: abstain }
baselines: [central, authoritative, everyone, lockstep]
server: { cores: 16, bandwidth: { up: 1 Gbit/s, down: 1 Gbit/s } }
expect:
  - false_convictions == 0
