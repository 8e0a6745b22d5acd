peers: 5
duration: 2 s
game: { tick_rate: 10 }
cheaters: [{ cheat: teleport, start: 0.5 s, every: once }]
network: { transport: virtual, latency: regions.csv }
referees: { sample_rate: 100%, seats: 2, near_seats: { colluders: 1, bound: 50% } }
