# Ten of sixteen peers vote "violation" on every honest segment. They have the numbers, and it does
# them no good: a "violation" vote makes everyone recompute the segment, and the framers fall by
# their own signed votes. See framing-majority for the same attack on a plain vote count.
name: framing
peers: 16
duration: 15 s
network: { transport: virtual, latency: 40 ms }
referees: { tally: proof }
corrupt_referees:
  - { count: 10, lie: frame }
expect:
  - liars == 10
  - liar_detection_rate == 1
  - false_convictions == 0
