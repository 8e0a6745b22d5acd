import { encodePacket } from '../../protocol/codec.js';
import type { Envelope } from '../../protocol/envelope.js';
import type { Company } from '../../protocol/generated/wire.js';
import type { Match } from '../../protocol/match.js';
import type { Sectors, Serves } from '../../protocol/sectors.js';
import type { Outbox } from '../machine.js';
import { Occupancy } from './occupancy.js';

/** In epochs. A peer tells its stewards again this often, and is forgotten after three misses. */
const RENEWAL = 5;
const LEASE = 3 * RENEWAL + 1;
/** The share of an epoch for which a steward gathers visits, so that each peer is answered once. */
const GATHERING = 0.1;

/**
 * How a peer learns who is near. It visits the stewards of the sectors that it is in, and they name
 * its company there. It is itself the steward of some sectors, on timers whose alarm is `topology`.
 */
export class Directory {
  private readonly sectors: Sectors;
  private epoch: number;
  /** For each sector that this peer is in: what each steward last said, and in which epoch. */
  private readonly told = new Map<number, Map<number, { peers: number[]; epoch: number }>>();
  private known?: number[];
  private readonly occupancy: Occupancy;
  /** By sector, the peers that it owes an answer. */
  private readonly owed = new Map<number, Set<number>>();
  private gathering = false;

  constructor(
    private readonly match: Match,
    private readonly self: number,
    private readonly outbox: Outbox,
    private readonly isOut: (peer: number) => boolean,
    private readonly serves: Serves,
  ) {
    this.epoch = this.epochOf(self);
    this.sectors = match.sectors!;
    this.occupancy = new Occupancy(this.sectors.witnesses, (peer, sector) =>
      this.owe(peer, sector),
    );
  }

  /** The peers that hear this one, and that it hears. */
  get company(): number[] {
    if (!this.known) {
      const peers = new Set<number>();
      for (const lists of this.told.values())
        for (const list of lists.values()) for (const peer of list.peers) peers.add(peer);
      this.known = [...peers];
    }
    return this.known.filter((peer) => peer !== this.self && !this.isOut(peer));
  }

  /** This peer is where `header` leaves it, or at its start. */
  announcePosition(header: Envelope | undefined, nowMs: number): void {
    const { told, self } = this;
    const epoch = this.epochOf(self, header);
    const around = this.around(self, header);
    const left = [...told.keys()].filter((sector) => !around.includes(sector));
    const renews = (epoch + self) % RENEWAL === 0;
    const visited = [...left, ...around.filter((sector) => renews || this.isNewIn(sector))];
    if (left.length > 0) this.known = undefined;
    for (const sector of left) told.delete(sector);
    for (const sector of around) if (!told.has(sector)) told.set(sector, new Map());
    if (visited.length === 0) return;

    const stewards = new Set(visited.flatMap((sector) => this.stewardsOf(sector)));
    if (stewards.delete(self)) this.visited(self, header, nowMs);
    const bytes = encodePacket({ visit: { header: header?.header } });
    this.outbox.push({ type: 'publish', bytes, to: [...stewards] });
  }

  /** As a steward. The place is the signed header's, so a peer cannot claim another without a proof. */
  visited(peer: number, header: Envelope | undefined, nowMs: number): void {
    const own = this.around(peer, header).filter((sector) =>
      this.stewardsOf(sector).includes(this.self),
    );
    this.occupancy.place(peer, this.epochOf(peer, header), own);
    for (const sector of own) this.owe(peer, sector);
    this.gather(nowMs);
  }

  /** False if `steward` has no business to say this. */
  heard(steward: number, { sector, peers }: Company): boolean {
    const lists = this.told.get(sector);
    if (!lists) return true;
    if (!this.stewardsOf(sector).includes(steward)) return false;
    const before = lists.get(steward)?.peers;
    if (before?.length !== peers.length || peers.some((peer, i) => peer !== before[i]))
      this.known = undefined;
    lists.set(steward, { peers, epoch: this.epoch });
    return true;
  }

  answer(): void {
    for (const [sector, peers] of this.owed) {
      for (const to of peers) {
        const company = this.occupancy.companyIn(to, sector);
        if (!company) continue;
        const message = { sector, peers: company };
        if (to === this.self) this.heard(to, message);
        else this.outbox.push({ type: 'send', to, bytes: encodePacket({ company: message }) });
      }
    }
    this.owed.clear();
    this.gathering = false;
  }

  endEpoch(epoch: number, nowMs: number): void {
    this.epoch = epoch;
    for (const lists of this.told.values()) {
      for (const [steward, list] of lists) {
        if (list.epoch >= epoch - LEASE) continue;
        lists.delete(steward);
        this.known = undefined;
      }
    }
    this.occupancy.clear((peer, seen) => seen < epoch - LEASE || this.isOut(peer));
    this.gather(nowMs);
  }

  /** Without a header: the epoch that ends as the peer starts. */
  private epochOf(peer: number, header?: Envelope): number {
    return header?.epoch ?? this.match.firstEpochOf(peer) - 1;
  }

  /** In an open match, that includes a sector with a steward that is new to it. */
  private isNewIn(sector: number): boolean {
    const lists = this.told.get(sector);
    return !lists || (this.match.open && this.stewardsOf(sector).some((one) => !lists.has(one)));
  }

  private stewardsOf(sector: number): readonly number[] {
    return this.sectors.stewardsOf(sector, this.serves);
  }

  private around(peer: number, header?: Envelope): number[] {
    const position = this.match.game.positionOf(peer, header?.fields);
    return position ? this.sectors.around(position) : [];
  }

  private owe(peer: number, sector: number): void {
    this.owed.set(sector, (this.owed.get(sector) ?? new Set<number>()).add(peer));
  }

  private gather(nowMs: number): void {
    if (this.gathering || this.owed.size === 0) return;
    this.gathering = true;
    const atMs = nowMs + GATHERING * this.match.schedule.epochMs;
    this.outbox.push({ type: 'timer', atMs, alarm: 'topology' });
  }
}
