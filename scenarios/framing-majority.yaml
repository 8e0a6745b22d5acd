# The attack of the framing scenario, against the classical rule: the count decides and nobody
# recomputes. The framers outvote the honest referees, and innocent peers are convicted.
name: framing-majority
peers: 16
duration: 15 s
network: { transport: virtual, latency: 40 ms }
referees: { tally: majority }
corrupt_referees:
  - { count: 10, lie: frame }
expect:
  - false_convictions > 0
