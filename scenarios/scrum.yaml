# Forty big ships in a small arena, bouncing off each other over a lossy network.
peers: 40
duration: 10 s
physics:
  bounds: [90, 90, 90]
  collisions: true
ships:
  radius: 3 m
network:
  transport: virtual
  latency: 80 ms
  jitter: 40 ms
  loss: 5%
cheaters:
  - { count: 2, cheat: fake-bounce, every: 1 s }
  - { count: 2, cheat: ghost }
expect:
  - contacts >= 100
  - detection_rate == 1
  - false_convictions == 0
