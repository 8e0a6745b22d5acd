/** Told that a ship's company in a sector is not what it was. */
type Changed = (ship: number, sector: number) => void;

/** Which ships are in which sectors, as far as one node knows, and so who hears whom. */
export class Occupancy {
  private readonly places = new Map<number, { epoch: number; sectors: readonly number[] }>();
  /** In the roster's order. */
  private readonly occupants = new Map<number, number[]>();

  constructor(
    private readonly witnesses: number,
    private readonly changed: Changed = () => undefined,
  ) {}

  /** As `epoch` ended. What is older than its last known place is ignored. */
  place(ship: number, epoch: number, sectors: readonly number[]): void {
    const before = this.places.get(ship);
    if (before && before.epoch > epoch) return;
    this.places.set(ship, { epoch, sectors });
    for (const sector of before?.sectors ?? [])
      if (!sectors.includes(sector)) this.leave(ship, sector);
    for (const sector of sectors) if (!before?.sectors.includes(sector)) this.enter(ship, sector);
  }

  /** Takes out each ship that is `gone`, given the epoch of its last known place. */
  clear(gone: (ship: number, epoch: number) => boolean): void {
    for (const [ship, { epoch, sectors }] of this.places) {
      if (!gone(ship, epoch)) continue;
      for (const sector of sectors) this.leave(ship, sector);
      this.places.delete(ship);
    }
  }

  /**
   * The others in the sector; or in a crowd, those next to it on the roster, on both sides, so that
   * each hears whoever hears it. Undefined if the ship is not there.
   */
  companyIn(ship: number, sector: number): number[] | undefined {
    const ships = this.occupants.get(sector) ?? [];
    const at = placeFor(ship, ships);
    if (ships[at] !== ship) return undefined;
    if (ships.length <= this.witnesses + 1) return ships.filter((other) => other !== ship);
    const company: number[] = [];
    for (let away = 1; away <= this.witnesses / 2; away++)
      company.push(ships.at(at - away)!, ships[(at + away) % ships.length]);
    return company;
  }

  companyOf(ship: number): number[] {
    const sectors = this.places.get(ship)?.sectors ?? [];
    return [...new Set(sectors.flatMap((sector) => this.companyIn(ship, sector)!))];
  }

  private enter(ship: number, sector: number): void {
    const ships = this.occupants.get(sector) ?? [];
    ships.splice(placeFor(ship, ships), 0, ship);
    this.occupants.set(sector, ships);
    for (const other of this.companyIn(ship, sector)!) this.changed(other, sector);
  }

  private leave(ship: number, sector: number): void {
    for (const other of this.companyIn(ship, sector)!) this.changed(other, sector);
    const ships = this.occupants.get(sector)!;
    ships.splice(placeFor(ship, ships), 1);
    if (ships.length === 0) this.occupants.delete(sector);
  }
}

function placeFor(ship: number, sorted: readonly number[]): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < ship) low = middle + 1;
    else high = middle;
  }
  return low;
}
