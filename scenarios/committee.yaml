# A match to sweep: three ships cheat on every tick, and half of the peers cover for them. Nobody is
# ejected, so each cheating segment is a fresh trial of the election, with the closed form beside it.
#
#   scrutineer sweep committee --vary referees.seats=1..7 --vary referees.hidden_seats=0,2
name: committee
peers: 32
duration: 30 s
network: { transport: virtual, latency: 40 ms }
referees: { sample_rate: 100%, penalty: none, podium: 0 }
cheaters:
  - { count: 3, cheat: drift, start: 0 s }
corrupt_referees:
  - { count: 16, lie: acquit }
expect:
  - false_convictions == 0
