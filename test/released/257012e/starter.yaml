# yaml-language-server: $schema=./scrutineer.schema.json
# Every key is optional. `scrutineer run FILE --show-config` prints them all.
seed: 1
peers: 12
duration: 15 s # a bare number is in SI units

network:
  transport: virtual # fast and repeatable; libp2p uses real sockets
  latency: 40 ms # one way
  loss: 1%

referees:
  seats: 5 # public referees for each mover and epoch
  sample_rate: 50% # the chance that a segment is audited

cheaters:
  - { count: 1, cheat: thrust-boost, factor: 1.5, start: 2 s }
  - { count: 1, cheat: teleport, distance: 20 m, every: 1 s }

corrupt_referees:
  - { count: 25%, lie: acquit } # they cover for the cheaters

expect: # if one fails, the exit code is 1
  - detection_rate == 1
  - false_convictions == 0
