# One race, with the same cheats on the same four regions, under four architectures. All that check
# convict the same cheaters. One trusted node does it sooner than peers who audit half of the
# segments, and pays by checking every sample. The authoritative server has nobody to convict, and
# makes each input wait for a round trip. Updates that go straight to each peer are quicker than any
# that pass a server.
name: architectures
peers: 16
duration: 12 s
network:
  transport: virtual
  latency: data/four-regions.csv
  jitter: 5 ms
  update_rate: 20
cheaters:
  - { cheat: thrust-boost, factor: 1.5, start: 2.3 s }
  - { cheat: teleport, distance: 20 m, start: 3.5 s, every: 1 s }
  - { cheat: fast-clock, start: 2.7 s }
baselines: [central, trusted-referee, authoritative]
expect:
  - detection_rate >= 90%
  - false_convictions == 0
  - central.detection_rate == 1
  - trusted-referee.detection_rate == 1
  - authoritative.cheaters == 0
  - central.detection_p50_s < detection_p50_s
  - trusted-referee.detection_p50_s < detection_p50_s
  - update_delay_p50_s < central.update_delay_p50_s
  - busiest_node_bytes_per_s < central.busiest_node_bytes_per_s
  - busiest_node_samples_per_s < authoritative.busiest_node_samples_per_s
  - authoritative.bytes_per_peer_per_s < bytes_per_peer_per_s
  - authoritative.input_delay_mean_s > 50 ms
