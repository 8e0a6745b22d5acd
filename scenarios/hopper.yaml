# A platformer, refereed by its own step function: five cheats, and a quarter of the referees covering for them.
peers: 16
duration: 30 s
game: { module: hopper, tick_rate: 60 }
network: { transport: virtual, latency: 40 ms, loss: 1% }
cheaters:
  - { cheat: air-jump }
  - { cheat: no-cooldown }
  - { cheat: speed } # by 0.1%
  - { cheat: through-walls }
  - { cheat: phantom-coin }
corrupt_referees: [{ count: 25%, lie: acquit }]
expect: [detection_rate == 1, false_convictions == 0, stolen_places == 0]
