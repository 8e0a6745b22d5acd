# A race for people: `scrutineer run arcade --watch` prints a link and a QR code. Every segment is
# audited, so the cheat button is always caught. Four referees cover for cheaters, and fall with them.
# The computer flies any ship that nobody has taken, and without --watch it flies them all.
name: arcade
peers: 16
humans: 6
duration: 3 min
physics:
  bounds: [500, 500, 300]
ships:
  engine_thrust: [65 kN, 100 kN] # or the computer would fly them all in a heap
network:
  transport: virtual
  latency: 20 ms
referees:
  sample_rate: 100%
corrupt_referees:
  - { count: 4, lie: acquit }
expect:
  - false_convictions == 0
