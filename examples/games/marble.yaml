# A game on a real physics engine, whose state travels as its hash and whose checks cost milliseconds.
peers: 16
duration: 15 s
game: { module: marble.mjs, tick_rate: 60 }
network: { transport: virtual, latency: 40 ms }
cheaters:
  - { count: 1, cheat: boost }
  - { count: 1, cheat: free-goal }
corrupt_referees: [{ count: 3, lie: acquit }]
expect: [false_convictions == 0, stolen_places == 0]
