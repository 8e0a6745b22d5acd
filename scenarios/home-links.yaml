# 64 players on home broadband, with 20 updates a second. Each sends to all the others, which takes about
# half of its uplink. Set `peers` higher to see it fill, or slow some down with `network.links`.
peers: 64
duration: 10 s
network:
  transport: virtual
  latency: 25 ms
  jitter: 10 ms
  bandwidth: { up: 5 Mbit/s, down: 50 Mbit/s }
  update_rate: 20
cheaters:
  - { count: 2, cheat: thrust-boost, start: 1.3 s }
  - { count: 2, cheat: drift, start: 1.8 s }
expect:
  - honest_suspected_share == 0
  - overflow_share == 0
  - detection_rate == 1
  - false_convictions == 0
