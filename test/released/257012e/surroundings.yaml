peers: 9
duration: 3 s
game: { tick_rate: 10 }
network: { transport: virtual, update_rate: 5 }
referees: { sample_rate: 100% }
cheaters:
  - { cheat: teleport, start: 0.5 s, every: once }
  - { cheat: undo, start: 1.5 s, every: once }
  - { cheat: false-update, start: 0.5 s }
  - { cheat: fake-bounce, start: 0.5 s, every: once }
corrupt_referees: [{ lie: frame }, { lie: double-vote }]
physics: { collisions: true, wells: [{ radius: 50 m }], asteroids: [{ count: 3 }] }
