# Does the simulation measure what it says? With `penalty: none` convicted peers play on, so every
# cheating segment is a fresh trial of the election. The share caught by their own audit should be
# near the closed form, which for 24 colluders of 31 is 0.857.
name: theory
peers: 32
duration: 60 s
network: { transport: virtual }
referees: { seats: 5, hidden_seats: 2, sample_rate: 100%, penalty: none, podium: 0 }
cheaters:
  - { count: 6, cheat: thrust-boost, start: 0 s }
corrupt_referees:
  - { count: 24, lie: acquit }
expect:
  - predicted_batch_detection_rate > 0.856
  - predicted_batch_detection_rate < 0.858
  - batch_detection_rate > 0.79
  - batch_detection_rate < 0.92
  - false_convictions == 0
