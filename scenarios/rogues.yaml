# Every cheat that needs no updates, contacts or sectors, and every lie that leaves a trace, at once.
# Whatever can be proved ends in a conviction; what cannot be, in suspicion at most; and no honest
# peer is touched.
name: rogues
peers: 48
network: { transport: virtual, latency: 40 ms, jitter: 10 ms }
referees: { sample_rate: 100% }
cheaters:
  - { cheat: thrust-boost }
  - { cheat: no-gravity }
  - { cheat: fast-clock }
  - { cheat: drift }
  - { cheat: illegal-controls }
  - { cheat: wall-clip }
  - { cheat: teleport }
  - { cheat: speed }
  - { cheat: snap-turn }
  - { cheat: hop }
  - { cheat: equivocate }
  - { cheat: undo }
  - { cheat: suppress }
  - { cheat: delay }
  - { cheat: blind-opponent }
  - { cheat: spoof }
  - { cheat: replay-message }
  - { cheat: flood }
corrupt_referees:
  - { lie: acquit }
  - { lie: frame }
  - { lie: random }
  - { lie: lazy }
  - { lie: double-vote }
  - { lie: copy }
  - { lie: silent }
  - { lie: withhold }
  - { lie: rush }
expect:
  - cheaters == 12
  - detection_rate == 1
  - liar_detection_rate == 1
  - suspicion_rate == 1
  - dropped_messages > 0
  - false_convictions == 0
  - false_suspicions == 0
