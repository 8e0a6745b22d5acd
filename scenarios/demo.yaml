# The whole job in one run. Sixteen real libp2p peers race; three cheat, and five referees are told to lie.
# Only half of all segments are audited, yet every cheater and every liar is convicted, and nobody
# else. The same race is then run past a central server, to show what doing without one costs.
name: demo
peers: 16
duration: 16 s
network:
  latency: 20 ms
  jitter: 5 ms
referees:
  sample_rate: 50%
cheaters:
  - { count: 1, cheat: thrust-boost, factor: 1.5, start: 2.3 s }
  - { count: 1, cheat: teleport, distance: 20 m, start: 3.5 s, every: 1 s }
  - { count: 1, cheat: speed, factor: 1.3, start: 4.7 s, every: 1 s }
corrupt_referees:
  - { count: 3, lie: acquit } # they pass their friends' bad segments
  - { count: 2, lie: frame } # they accuse honest peers
baselines: [central]
expect:
  - detection_rate == 1
  - liar_detection_rate == 1
  - false_convictions == 0
  - central.detection_rate == 1
