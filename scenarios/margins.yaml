# How small a cheat can each kernel see? Every segment is audited and nobody lies, so the share of
# cheating segments that are caught is the kernel's doing alone.
#
#   scrutineer sweep margins --vary cheaters.0.factor=1.001,1.01 --vary 'referees.kernels=[thrust],[replay]'
name: margins
peers: 8
duration: 30 s
network: { transport: virtual }
referees: { seats: 2, hidden_seats: 0, sample_rate: 100%, penalty: none, podium: 0 }
cheaters:
  - { count: 4, cheat: thrust-boost, factor: 1.01, start: 0 s }
expect:
  - false_convictions == 0
