# Near seats at their worst. Five cheaters cover for each other, and all live among the eight peers
# of one region. A bound of 12% lets that region be a pool by itself, so segments reach their
# referees in 2 ms, and about one in nine of the cheaters' committees is wholly theirs.
name: near-seats
peers: 32
duration: 10 s
game: { tick_rate: 20 }
network:
  transport: virtual
  latency: data/four-regions.csv
  sectors: on
  colluder_region: north
referees:
  seats: 3
  sample_rate: 100%
  penalty: none
  podium: 0
  near_seats: { colluders: 4, bound: 12% }
cheaters:
  - { count: 5, cheat: drift, start: 0 s, lie: acquit }
expect:
  - seat_delay_mean_s < 5 ms
  - corrupt_committee_share > 0
  - detection_rate == 1
  - false_convictions == 0
