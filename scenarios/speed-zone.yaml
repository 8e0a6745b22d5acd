# A kernel of your own, and a change of rules in mid-match. A plug-in polices a speed limit in a
# zone that covers most of the course. Two cheaters run their clocks three times too fast from the
# start, which nothing here can see while the limit is 500 m/s. At epoch 10 it drops to 50 m/s, still
# more than the pilot ever flies, and they are convicted for what they do from then on.
name: speed-zone
peers: 12
duration: 20 s
physics: { bounds: [240, 240, 240] }
network: { transport: virtual, latency: 20 ms }
referees:
  sample_rate: 100%
  kernels:
    - { module: kernels/speed-zone.js, options: { radius: 150, speed: 500 }, last_epoch: 9 }
    - { module: kernels/speed-zone.js, options: { radius: 150, speed: 50 }, first_epoch: 10 }
cheaters:
  - { count: 2, cheat: fast-clock, factor: 3, start: 0 s }
baselines: [central]
expect:
  - detection_rate == 1
  - false_convictions == 0
  - detection_p50_s > 10 s
  - central.detection_rate == 1
  - central.detection_p50_s > 10 s
