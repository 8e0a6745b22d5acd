# Each baseline's trusted node is down for six seconds. Behind a server the game stops. Beside a
# trusted referee it goes on, and so does a cheater, until the referee is back.
name: server-crash
peers: 8
duration: 14 s
network: { transport: virtual, latency: 40 ms, update_rate: 10 }
referees: { sample_rate: 100% }
cheaters:
  - { cheat: thrust-boost, start: 4.5 s }
baselines: [central, trusted-referee, authoritative]
server:
  crash: { start: 4 s, duration: 6 s }
expect:
  - timely_share == 1
  - trusted-referee.timely_share == 1
  - central.timely_share < 80%
  - authoritative.timely_share < 80%
  - central.detection_rate == 1
  - trusted-referee.detection_rate == 1
  - detection_p50_s < trusted-referee.detection_p50_s
