# A lap of an asteroid belt round a sun, with a moon further out. One cheater flies through the rocks,
# and one claims bounces that never were.
peers: 12
duration: 30 s
physics:
  gravity: [0, 0, 0]
  bounds: [1200, 1200, 400]
  collisions: true
  wells:
    - { radius: 60 m, gravity: 25 }
    - { position: [420, 0, 0], radius: 20 m, gravity: 5, orbits: 0 }
  asteroids:
    - { count: 400, radius: [2 m, 8 m], belt: [180 m, 280 m], thickness: 50 m }
network:
  transport: virtual
  latency: 40 ms
referees:
  sample_rate: 100%
cheaters:
  - { count: 1, cheat: ghost }
  - { count: 1, cheat: fake-bounce, start: 5 s }
corrupt_referees:
  - { count: 2, lie: acquit }
expect:
  - cheaters == 2
  - detection_rate == 1
  - false_convictions == 0
