# One cheater, and 28 of the other 31 peers cover for it. Most of its committees are wholly corrupt,
# but one honest seat on one audit is enough. Its history is then reopened, and every referee that
# passed one of its bad segments is convicted too.
name: collusion
peers: 32
network: { transport: virtual, latency: 40 ms }
referees: { sample_rate: 100%, podium: 0 }
cheaters:
  - { count: 1, cheat: thrust-boost }
corrupt_referees:
  - { count: 28, lie: acquit }
expect:
  - detection_rate == 1
  - liar_detection_rate == 1
  - false_convictions == 0
