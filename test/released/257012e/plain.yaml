peers: 9
duration: 3 s
game: { tick_rate: 10 }
network: { transport: virtual, update_rate: 5 }
referees: { sample_rate: 100% }
cheaters:
  - { cheat: teleport, start: 0.5 s, every: once }
  - { cheat: undo, start: 1.5 s, every: once }
  - { cheat: false-update, start: 0.5 s }
corrupt_referees: [{ lie: frame }, { lie: double-vote }]
baselines: [central]
