import type { Envelope } from '../../protocol/envelope.js';
import { LIMITS } from '../../protocol/limits.js';
import { aroundOf, inSight, type Around } from './physics/around.js';
import { SIGHT_S } from './physics/dodge.js';
import type { Passage } from './physics/scene.js';
import type { Ship } from './physics/ship.js';
import type { RaceMatch } from './race.js';
import { citablePose, type Surroundings } from './surroundings.js';

interface EpochNeighbours {
  envelopes: Envelope[];
  phantoms: Passage[];
  cited: Set<Envelope>;
}

/**
 * What a peer's own ship meets. An epoch's other ships are fixed at its first tick. If one were added
 * later and cited, referees could find that this ship had flown through it on an earlier tick.
 */
export class Neighbourhood {
  private readonly epochs = new Map<number, EpochNeighbours>();

  constructor(
    private readonly match: RaceMatch,
    private readonly surroundings: Surroundings,
    private readonly self: number,
    /** The other ships' envelopes of an epoch that this peer holds and trusts. */
    private readonly citable: (epoch: number) => Envelope[],
  ) {}

  /** Every citation of the segments that are not yet signed. */
  get cited(): Envelope[] {
    return [...this.epochs.values()].flatMap(({ cited }) => [...cited]);
  }

  /** Resumes an epoch after a restart. Only the ships that were already met in it still count. */
  resume(epoch: number, cited: readonly Envelope[]): void {
    this.fix(
      epoch,
      cited.filter((other) => other.epoch === epoch - this.surroundings.lag),
    );
  }

  around(from: Ship, tick: number): Around {
    const { match, surroundings, self } = this;
    const epoch = match.schedule.epochOf(tick);
    const { collisions, lag, sky } = surroundings;
    const hull = surroundings.hullOf(self);
    const { envelopes, phantoms, cited } =
      this.epochs.get(epoch) ?? this.fix(epoch, collisions ? this.citable(epoch - lag) : []);
    const seen = [
      ...inSight(from, hull, sky.legAt(tick), tick, SIGHT_S * match.rules.tickRate),
      ...inSight(from, hull, phantoms, tick, 0),
    ];
    const around = aroundOf(from, hull, seen, match.game.limitsOf(self).engine);
    const met = around.touched.flatMap(({ id }) =>
      envelopes.filter((other) => surroundings.idOf(other.author) === id && !cited.has(other)),
    );
    if (cited.size + met.length > LIMITS.citations) {
      this.fix(epoch, [...cited, ...met].slice(0, LIMITS.citations), cited);
      return this.around(from, tick);
    }
    for (const other of met) cited.add(other);
    return around;
  }

  /** The ships that the epoch's segment cites, in the roster's order. It is then forgotten. */
  close(epoch: number): Envelope[] {
    const cited = [...(this.epochs.get(epoch)?.cited ?? [])];
    this.epochs.delete(epoch);
    return cited.sort((a, b) => a.author - b.author);
  }

  private fix(epoch: number, held: Envelope[], cited = new Set<Envelope>()): EpochNeighbours {
    const envelopes = held.filter(({ fields }) => citablePose(fields));
    const phantoms = envelopes.map((other) => this.surroundings.phantom(other.fields, this.self));
    const neighbours = { envelopes, phantoms, cited };
    this.epochs.set(epoch, neighbours);
    return neighbours;
  }
}
