peers: 5
duration: 2 s
game: { tick_rate: 10 }
cheaters: [{ cheat: teleport, start: 0.5 s, every: once }]
network: { transport: virtual }
referees: { sample_rate: 100% }
