# What trust costs when it is misplaced. Each baseline's trusted node is in league with two cheaters,
# who then escape, even under a server that runs the physics. Among peers, five referees in league
# with them cannot save them. Try --set server.lie=frame.
name: corrupt-server
peers: 12
duration: 12 s
network: { transport: virtual, latency: 40 ms }
referees: { sample_rate: 100% }
cheaters:
  - { count: 2, cheat: fast-clock }
corrupt_referees:
  - { count: 5, lie: acquit }
baselines: [central, trusted-referee, authoritative]
server: { lie: acquit }
expect:
  - detection_rate == 1
  - central.detection_rate == 0
  - trusted-referee.detection_rate == 0
  - authoritative.cheaters == 2
  - authoritative.detection_rate == 0
  - central.cheater_targets > cheater_targets
