/** Told that a peer's company in a sector is not what it was. */
type Changed = (peer: number, sector: number) => void;

/** Which peers are in which sectors, as far as one node knows, and so who hears whom. */
export class Occupancy {
  private readonly places = new Map<number, { epoch: number; sectors: readonly number[] }>();
  /** In the roster's order. */
  private readonly occupants = new Map<number, number[]>();

  constructor(
    private readonly witnesses: number,
    private readonly changed: Changed = () => undefined,
  ) {}

  /** As `epoch` ended. What is older than its last known place is ignored. */
  place(peer: number, epoch: number, sectors: readonly number[]): void {
    const before = this.places.get(peer);
    if (before && before.epoch > epoch) return;
    this.places.set(peer, { epoch, sectors });
    for (const sector of before?.sectors ?? [])
      if (!sectors.includes(sector)) this.leave(peer, sector);
    for (const sector of sectors) if (!before?.sectors.includes(sector)) this.enter(peer, sector);
  }

  /** Takes out each peer that is `gone`, given the epoch of its last known place. */
  clear(gone: (peer: number, epoch: number) => boolean): void {
    for (const [peer, { epoch, sectors }] of this.places) {
      if (!gone(peer, epoch)) continue;
      for (const sector of sectors) this.leave(peer, sector);
      this.places.delete(peer);
    }
  }

  /**
   * The others in the sector; or in a crowd, those next to it on the roster, on both sides, so that
   * each hears whoever hears it. Undefined if the peer is not there.
   */
  companyIn(peer: number, sector: number): number[] | undefined {
    const peers = this.occupants.get(sector) ?? [];
    const at = placeFor(peer, peers);
    if (peers[at] !== peer) return undefined;
    if (peers.length <= this.witnesses + 1) return peers.filter((other) => other !== peer);
    const company: number[] = [];
    for (let away = 1; away <= this.witnesses / 2; away++)
      company.push(peers.at(at - away)!, peers[(at + away) % peers.length]);
    return company;
  }

  companyOf(peer: number): number[] {
    const sectors = this.places.get(peer)?.sectors ?? [];
    return [...new Set(sectors.flatMap((sector) => this.companyIn(peer, sector)!))];
  }

  private enter(peer: number, sector: number): void {
    const peers = this.occupants.get(sector) ?? [];
    peers.splice(placeFor(peer, peers), 0, peer);
    this.occupants.set(sector, peers);
    for (const other of this.companyIn(peer, sector)!) this.changed(other, sector);
  }

  private leave(peer: number, sector: number): void {
    for (const other of this.companyIn(peer, sector)!) this.changed(other, sector);
    const peers = this.occupants.get(sector)!;
    peers.splice(placeFor(peer, peers), 1);
    if (peers.length === 0) this.occupants.delete(sector);
  }
}

function placeFor(peer: number, sorted: readonly number[]): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < peer) low = middle + 1;
    else high = middle;
  }
  return low;
}
