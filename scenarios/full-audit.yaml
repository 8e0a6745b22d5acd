# How fast can peers be? With every segment audited, a cheat is published as its epoch ends, its
# seats judge it on receipt, and say so at once. The cheats here start all through an epoch, from
# its first tick (the longest wait) to its last. A server is quicker by only a hop or two.
name: full-audit
peers: 32
duration: 12 s
network: { transport: virtual, latency: 40 ms }
referees: { sample_rate: 100% }
cheaters:
  - { count: 2, cheat: teleport, start: 2.025 s, every: once }
  - { count: 2, cheat: speed, start: 3.25 s, every: once }
  - { count: 2, cheat: snap-turn, start: 4.5 s, every: once }
  - { count: 2, cheat: thrust-boost, start: 5.75 s }
  - { count: 2, cheat: teleport, start: 7 s, every: once }
baselines: [central]
expect:
  - cheaters == 10
  - detection_rate == 1
  - detection_p95_s <= 1.25 s
  - false_convictions == 0
  - central.detection_p95_s > 1 s
