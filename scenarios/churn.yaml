# Players come and go: about a fifth of 32 peers is replaced every minute, half of them without a word.
# An eighth cheat, newcomers as often as founders.
peers: 32
duration: 10 min
churn: { joins: 6.4/min, stay: 5 min, abrupt: 50% }
network: { transport: virtual, latency: 40 ms, jitter: 20 ms }
cheaters:
  - { count: 2, cheat: thrust-boost, start: 10.5 s }
  - { count: 2, cheat: drift, start: 10.5 s }
baselines: [central]
expect:
  - joined >= 40
  - left >= 40
  - false_convictions == 0
  - false_suspicions == 0
  - cheaters > 4 # so newcomers are among them
  - detection_rate == 1
  - verdict_agreement == 1
  - audited_share >= 48%
  - audited_share <= 52%
  - stolen_places == 0
  - central.false_convictions == 0
  - central.detection_rate == 1
