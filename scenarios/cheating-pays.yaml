# Why anyone cheats. With no audits, two peers whose clocks run double reach far more targets than
# the honest ones. Try --set referees.sample_rate=50%, and little of that is left.
name: cheating-pays
peers: 8
duration: 40 s
network: { transport: virtual, latency: 40 ms }
referees: { sample_rate: 0% }
cheaters:
  - { count: 2, cheat: fast-clock, factor: 2 }
expect:
  - detection_rate == 0
  - cheating_gain > 1.5
