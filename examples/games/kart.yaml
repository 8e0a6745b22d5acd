peers: 12
duration: 15 s
game:
  module: kart.mjs
  options: { track: 20 }
  tick_rate: 60
network: { transport: virtual, latency: 40 ms, loss: 1% }
referees: { sample_rate: 50% }
cheaters: [{ count: 2, cheat: nitro, start: 2 s }] # a key of the game's `cheats`
corrupt_referees: [{ count: 25%, lie: acquit }] # they cover for the cheaters
expect: [detection_rate == 1, false_convictions == 0]
