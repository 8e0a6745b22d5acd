peers: 12
duration: 8 s
game: { tick_rate: 10 }
physics: { collisions: true, bounds: [60, 60, 60] }
network: { transport: virtual }
referees: { sample_rate: 100% }
cheaters: [{ cheat: ghost, start: 0.5 s }, { cheat: fake-bounce, factor: 3, start: 0.5 s }]
corrupt_referees: [{ count: 2, lie: frame, start: 4 s }]
