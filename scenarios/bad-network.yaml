# Lag is not guilt. Packets are lost, doubled and reordered; peers stall, split off, crash and keep
# the wrong time. They are suspected while it lasts, catch up, and end clear and in agreement, while
# a cheater and a framer are convicted all the same.
name: bad-network
peers: 24
duration: 40 s
network:
  transport: virtual
  latency: 60 ms
  jitter: 80 ms
  loss: 10%
  duplicates: 5%
  reordering: 5%
  faults:
    - { fault: stall, count: 2, start: 5 s, duration: 10 s }
    - { fault: partition, count: 5, start: 10 s, duration: 12 s }
    - { fault: crash, count: 2, start: 18 s, duration: 8 s }
    - { fault: clock-skew, count: 1, start: 3 s, duration: 20 s, offset: 6 s }
    - { fault: clock-drift, count: 1, start: 3 s, duration: 20 s, factor: 0.8 }
cheaters:
  - { count: 1, cheat: thrust-boost, start: 11 s }
corrupt_referees:
  - { count: 1, lie: frame, start: 12 s }
expect:
  - detection_rate == 1
  - liar_detection_rate == 1
  - false_convictions == 0
  - false_suspicions == 0
  - verdict_agreement == 1
