# 1,200 peers for two minutes. Each hears only the ships near it, and is refereed from the whole roster.
name: armada
peers: 1200
duration: 2 min
game: { course: scattered }
physics: { bounds: [4250, 4250, 4250] } # 400 m cubed a ship
network: { transport: virtual, latency: 40 ms }
cheaters:
  - { count: 2%, cheat: thrust-boost, factor: 1.2, start: 10 s }
  - { count: 2%, cheat: teleport, start: 40 s }
  - { count: 1%, cheat: drift, start: 70 s }
corrupt_referees:
  - { count: 20%, lie: acquit }
expect:
  - detection_rate == 1
  - false_convictions == 0
