# A game whose segments take 25 ms to check. Referees check a few each, and keep up. Where everyone
# checks everything, 63 segments a second are too many, and a late cheat waits behind them.
peers: 64
duration: 20 s
network: { transport: virtual, latency: 25 ms, jitter: 10 ms, signatures: modelled }
referees: { check_time: 25 ms, podium: 0 }
cheaters:
  - { count: 2, cheat: drift, start: 10.3 s }
  - { count: 2, cheat: drift, start: 11.8 s }
baselines: [everyone]
expect:
  - busiest_node_check_share < 25%
  - everyone.busiest_node_check_share > 100%
  - detection_p50_s < everyone.detection_p50_s
  - false_convictions == 0
