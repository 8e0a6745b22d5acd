# Why anyone cheats. With no audits and no podium, two peers whose clocks run double reach far more
# targets than the honest ones. Try --set referees.sample_rate=50%, and little of that is left.
# With --set referees.podium=3 instead, they lead to the end and are then convicted.
name: cheating-pays
peers: 8
duration: 40 s
network: { transport: virtual, latency: 40 ms }
referees: { sample_rate: 0%, podium: 0 }
cheaters:
  - { count: 2, cheat: fast-clock, factor: 2 }
expect:
  - detection_rate == 0
  - cheating_gain > 1.5
