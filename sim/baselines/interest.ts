import { Occupancy } from '../../peer/sectors/occupancy.js';
import type { Position } from '../../protocol/game.js';
import type { Match } from '../../protocol/match.js';

/** With sectors, a server tells a ship of the same others as the peers' stewards would. */
export class Interest {
  private readonly occupancy: Occupancy;

  constructor(
    private readonly match: Match,
    /** Whether the ship has been ejected, or is not in the match now. */
    private readonly isOut: (ship: number) => boolean,
  ) {
    this.occupancy = new Occupancy(match.sectors!.witnesses);
    for (let ship = 0; ship < match.founders; ship++) this.spawn(ship);
  }

  spawn(ship: number): void {
    const { match } = this;
    this.place(ship, match.firstEpochOf(ship) - 1, match.game.positionOf(ship));
  }

  place(ship: number, epoch: number, position?: Position): void {
    if (position) this.occupancy.place(ship, epoch, this.match.sectors!.around(position));
  }

  audienceOf(ship: number): number[] {
    return this.occupancy.companyOf(ship).filter((other) => !this.isOut(other));
  }

  dropGone(): void {
    this.occupancy.clear(this.isOut);
  }
}
