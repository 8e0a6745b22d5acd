# Updates at the rate of the game. One peer shows a ship five metres from where its segments then put
# it, and the two signatures convict it though no segment is ever audited. Another forges updates in
# an honest peer's name, and a third crashes in mid-epoch. Neither of those ends in a conviction.
name: false-updates
peers: 8
duration: 8 s
network:
  transport: virtual
  latency: 40 ms
  update_rate: 40
  faults: [{ fault: crash, start: 3.4 s, duration: 0.3 s }]
referees: { sample_rate: 0%, podium: 0 }
cheaters:
  - { cheat: false-update, distance: 5 m, start: 2.5 s }
  - { cheat: spoof }
expect:
  - cheaters == 1
  - detection_rate == 1
  - false_convictions == 0
  - dropped_messages > 0
  - update_delay_p50_s == 40 ms
