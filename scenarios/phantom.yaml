# What cannot be proved. An accomplice signs ships that are not there, and is convicted at once. Its
# friend goes on citing them, each time for a push no stronger than its own engine. Its segments are
# legal, so it is only suspected, and it reaches more targets than the honest ships, and steals a place.
name: phantom
peers: 8
duration: 40 s
physics: { collisions: true }
network: { transport: virtual, latency: 40 ms }
cheaters:
  - { count: 2, cheat: phantom }
expect:
  - detection_rate == 1
  - suspicion_rate == 1
  - cheating_gain > 1
  - cheating_gain < 1.7
  - stolen_places == 1
  - false_convictions == 0
