# What a game loses if its controls are not on the wire. Without `replay`, the jumps and the boosted
# engines are still caught, but not the ships with bow thrusters twice too strong, which stay
# under the top spin. Add --set 'referees.kernels=[replay]' and all six are convicted.
name: no-controls
peers: 16
duration: 20 s
network: { transport: virtual, latency: 40 ms }
referees: { sample_rate: 100%, kernels: [thrust, reach] }
cheaters:
  - { count: 2, cheat: teleport, distance: 10 cm }
  - { count: 2, cheat: thrust-boost, factor: 1.05 }
  - { count: 2, cheat: thrust-boost, thruster: bow, factor: 2 }
expect:
  - cheaters == 6
  - detection_rate > 0.6
  - detection_rate < 0.7
  - false_convictions == 0
