# Peers fly a recorded track instead of piloting, spread over four regions. Two of them jump 30 cm
# now and then, and are convicted from their positions alone. Point `files` at your own recordings.
name: tracks
peers: 12
duration: 20 s
tracks:
  files: [data/figure-eight.txt]
  max_accel: 20 m/s²
  tolerance: 1 mm
network:
  transport: virtual
  latency: data/four-regions.csv
cheaters:
  - { count: 2, cheat: teleport, distance: 30 cm }
baselines: [central]
expect:
  - cheaters == 2
  - detection_rate == 1
  - false_convictions == 0
