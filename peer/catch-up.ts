import { equals } from 'uint8arrays/equals';
import { NO_BYTES, type Bytes } from '../protocol/crypto.js';
import type { Envelope } from '../protocol/envelope.js';
import type { Fetch, Slot } from '../protocol/generated/wire.js';
import type { Subject } from '../protocol/vote.js';
import type { History } from '../referee/history.js';
import type { Referee } from '../referee/referee.js';

/** Of each kind, in one request. */
const MAX_ITEMS = 32;
/** How many of those who claim to hold a proof are asked for it in one round. */
const CLAIMANTS_PER_ROUND = 3;
const ASKS_PER_CLAIM = 8;

/** For an envelope, all of it but the segment, the page of its chain that starts with it, or its snapshot. */
export interface Request {
  from: number;
  kind: 'envelopes' | 'votes' | 'pages' | 'snapshots';
  slot: Slot;
}

export function snapshotRequest({ mover, epoch }: Subject): Request {
  return { from: mover, kind: 'snapshots', slot: { author: mover, epoch, header: NO_BYTES } };
}

/** Whom to ask for a hole, in the `round`th round of asking for it. */
export type HolderOf = (author: number, epoch: number, round: number) => number;

export function emptyFetch(): Fetch {
  return { envelopes: [], proofs: [], votes: [], pages: [], snapshots: [], admissions: [] };
}

/** Requests, gathered by whom they go to. */
export class Fetches extends Map<number, Fetch> {
  constructor(private readonly self: number) {
    super();
  }

  ask<Kind extends keyof Fetch>(peer: number, kind: Kind, item: Fetch[Kind][number]): void {
    if (peer === this.self) return;
    const fetch = this.get(peer) ?? emptyFetch();
    const items: (typeof item)[] = fetch[kind];
    if (items.length < MAX_ITEMS) items.push(item);
    this.set(peer, fetch);
  }
}

/** Works out what a peer lacks, and whom to ask. Sources take turns, so no liar can starve it. */
export class CatchUp {
  /** For each peer said to be convicted, those who say so, and how often each may still be asked. */
  private readonly claims = new Map<number, Map<number, number>>();
  /** By claimant: whom it last named as news. Empty claims would otherwise keep a match from ending. */
  private readonly lastClaimed = new Map<number, number>();
  /** For each author with a hole: where it is, and how often it has been asked for. */
  private readonly holes = new Map<number, { epoch: number; rounds: number }>();
  private neighbours: number[] = [];
  private tries = 0;

  constructor(
    private readonly referee: Referee,
    private readonly holderOf?: HolderOf,
  ) {}

  /** Notes a peer that has relayed an envelope, and so is connected already. */
  met(neighbour: number): void {
    if (!this.neighbours.includes(neighbour)) this.neighbours.push(neighbour);
  }

  /** True if the claimant names anyone whom this peer has not convicted, and its last such word came true. */
  heard(claimant: number, convicted: readonly number[]): boolean {
    const { standings } = this.referee;
    let firstUnknown: number | undefined;
    for (const accused of convicted) {
      if (standings.isConvicted(accused)) continue;
      firstUnknown ??= accused;
      const claimants = this.claims.get(accused) ?? new Map<number, number>();
      this.claims.set(accused, claimants.set(claimant, ASKS_PER_CLAIM));
    }
    if (firstUnknown === undefined) return false;
    const last = this.lastClaimed.get(claimant);
    if (last !== undefined && !standings.isConvicted(last)) return false;
    this.lastClaimed.set(claimant, firstUnknown);
    return true;
  }

  /** One round of requests, by whom to ask. Envelopes up to `dueEpoch` should be here by now. */
  round(dueEpoch: number): Fetches {
    const { self, roster, snapshots } = this.referee;
    const fetches = new Fetches(self);
    const requests = [...this.missingSegments(), ...snapshots.round().map(snapshotRequest)];
    for (const { from, kind, slot } of requests) fetches.ask(from, kind, slot);
    this.neighbours = this.neighbours.filter((peer) => roster.isPresent(peer, dueEpoch));
    for (const [claimant, accused] of this.proofsToAsk()) fetches.ask(claimant, 'proofs', accused);
    this.historiesToMend().forEach((history, author) => {
      const last = this.referee.owedBy(author, dueEpoch);
      if (history.next > last || author === self || this.referee.isEjected(author))
        return void this.holes.delete(author);
      if (roster.isAbsent(author)) return this.askAfter(author, dueEpoch, fetches);
      const known = this.holes.get(author);
      // One hole after another shows that the neighbours are no use, so their turn is skipped.
      const first = known && this.neighbours.length > 0 ? 1 : 0;
      const rounds = known?.epoch === history.next ? known.rounds + 1 : first;
      this.holes.set(author, { epoch: history.next, rounds });
      const source =
        this.holderOf?.(author, history.next, rounds) ??
        this.sourceFor(author, history.next, rounds);
      for (const epoch of history.missing(last, MAX_ITEMS)) {
        fetches.ask(source, 'envelopes', { author, epoch, header: NO_BYTES });
        history.lastAsked = epoch;
      }
    });
    return fetches;
  }

  /** A request holds only so much, and the long holes of those who have vanished must not crowd out the rest. */
  private historiesToMend(): ReadonlyMap<number, History> {
    const { match, archive } = this.referee;
    if (!match.open) return archive.histories;
    return new Map([...archive.histories].sort(([, a], [, b]) => b.newest - a.newest));
  }

  /** For the segments that votes name. With `newOnly`, those that have not been asked for yet. */
  missingSegments(newOnly = false): Request[] {
    const requests = [...this.referee.missing.requests(newOnly)];
    return requests.map(([from, slot]) => ({ from, kind: 'envelopes', slot }));
  }

  /** Another peer may have heard an absent member lately, or have its farewell. */
  private askAfter(author: number, epoch: number, fetches: Fetches): void {
    const { match, roster } = this.referee;
    if (match.sectors || !roster.isTried(author, epoch) || epoch >= roster.endEpoch) return;
    const source = roster.otherAt(this.tries++, epoch);
    fetches.ask(source, 'envelopes', { author, epoch, header: NO_BYTES });
  }

  private *proofsToAsk(): Generator<[claimant: number, accused: number]> {
    for (const [accused, claimants] of this.claims) {
      if (this.referee.standings.isConvicted(accused)) claimants.clear();
      for (const [claimant, asks] of [...claimants].slice(0, CLAIMANTS_PER_ROUND)) {
        // To the back of the queue.
        claimants.delete(claimant);
        if (asks > 1) claimants.set(claimant, asks - 1);
        yield [claimant, accused];
      }
      if (claimants.size === 0) this.claims.delete(accused);
    }
  }

  /**
   * The author, who alone has its whole chain, in turn with any other peer. Where envelopes are relayed,
   * a neighbour comes before each: if every delay made everyone dial everyone, one hiccup would
   * overload a machine for good.
   */
  private sourceFor(author: number, epoch: number, rounds: number): number {
    const { neighbours } = this;
    const { roster } = this.referee;
    const relayed = neighbours.length > 0;
    if (relayed && rounds % 2 === 0)
      return neighbours[(author + epoch + rounds / 2) % neighbours.length];
    const turn = relayed ? rounds >> 1 : rounds;
    if (turn % 2 === 0) return author;
    return roster.otherAt(author + epoch + (turn >> 1), this.referee.epoch);
  }
}

/** The envelopes that a request asks for, as packets, where they are held. For a leaver's that are not, its farewell. */
export function heldEnvelopes({ archive, roster }: Referee, { envelopes, votes }: Fetch): Bytes[] {
  const held = ({ author, epoch, header }: Slot): Envelope[] => {
    const found = archive.get(author, epoch);
    return found && (header.length === 0 || equals(header, found.hash)) ? [found] : [];
  };
  const farewells = envelopes.flatMap(({ author, epoch }) =>
    archive.get(author, epoch) ? [] : (roster.farewellOf(author) ?? []),
  );
  return [
    ...[...envelopes.flatMap(held), ...new Set(farewells)].map(({ packet }) => packet),
    ...votes
      .flatMap(held)
      .flatMap((envelope) => (envelope.has('refereeing') ? envelope.votes : [])),
  ];
}
