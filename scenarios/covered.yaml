# Two ships fly with double-speed clocks, and 24 of the other 30 peers cover for them in a way that
# nothing can prove. They gain targets until an honest referee is drawn, and no place on the podium.
peers: 32
duration: 60 s
network: { transport: virtual, latency: 40 ms, signatures: modelled }
cheaters:
  - { count: 2, cheat: fast-clock, start: 2.5 s, lie: abstain }
corrupt_referees:
  - { count: 24, lie: abstain }
expect:
  - cheating_gain > 1
  - stolen_places == 0
  - false_convictions == 0
