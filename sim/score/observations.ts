import { createHash, type Hash } from 'node:crypto';
import type { Note, Place } from '../../peer/machine.js';
import { NO_BYTES, type Bytes } from '../../protocol/crypto.js';
import { Envelope } from '../../protocol/envelope.js';
import { Update } from '../../protocol/generated/wire.js';
import type { Match } from '../../protocol/match.js';
import type { Vote } from '../../protocol/vote.js';
import type { Span } from '../play/clock.js';
import type { Stay } from '../scenario/stays.js';
import { Freshness } from './freshness.js';
import { NearbyFreshness } from './nearby-freshness.js';

/** One node's podium. Only a peer's comes with the pages of each place's chain. */
export interface NotedPodium {
  places: Place[];
  chains?: Bytes[][];
}

export const NO_PODIUM: NotedPodium = { places: [] };

/** What one node has said of itself and of the others. */
export class View {
  /** When it convicted each peer. */
  readonly convictedMs = new Map<number, number>();
  /** Each time that it suspected a peer, until it said otherwise. */
  readonly suspicions: (Span & { peer: number })[] = [];
  podium = NO_PODIUM;
  suspectedAtEnd: readonly number[] = [];
  /** The segments, by `segmentKey`, whose own audit it saw end in "violation". */
  readonly upheld = new Set<number>();
  readonly signed: Hash = createHash('sha256');
  lastSignedEpoch = -1;
  /** The last epoch for which it signed a segment. */
  lastPlayedEpoch = -1;
  /** In lockstep: whether it saw that two worlds differed. */
  desynced = false;
  dropped = 0;
  samplesChecked = 0;
  /** Of those, the ones that play gave its main thread, and its checker. The podium's come after. */
  readonly samplesInPlay = { main: 0, checker: 0 };
  signaturesChecked = 0;
  /** How many of the votes that its seats asked of it were worked out, and how many shed. */
  judged = 0;
  shed = 0;
  /** How often it abstained for want of the segment. */
  lacked = 0;
  /** By peer. */
  private readonly openSuspicions = new Map<number, Span>();

  suspect(peer: number, atMs: number): void {
    this.endSuspicion(peer, atMs);
    const suspicion = { peer, startMs: atMs, endMs: Infinity };
    this.suspicions.push(suspicion);
    this.openSuspicions.set(peer, suspicion);
  }

  endSuspicion(peer: number, atMs: number): void {
    const suspicion = this.openSuspicions.get(peer);
    if (suspicion) suspicion.endMs = atMs;
    this.openSuspicions.delete(peer);
  }
}

/** Everything that the scorer needs of the nodes' notes. */
export class Observations {
  readonly views: View[];
  segments = 0;
  /** By peer: the last score that it signed, or that a server which flies its ship gave it. */
  readonly scores = new Map<number, number>();
  /** By `segmentKey`: the first vote cast, and whether all others were the same. */
  readonly audits = new Map<number, { vote: Vote; unanimous: boolean }>();
  /** The first proof against each peer that an honest one accepted. */
  readonly proofs = new Map<number, Bytes>();
  /** The segments, by `segmentKey`, that some node held only once its call for them was due. */
  readonly heldLate = new Set<number>();
  readonly freshness: Freshness | NearbyFreshness;
  /** Seconds from an epoch's end until a public seat holds its segment, between honest peers. */
  readonly seatDelay = { part: 0, whole: 0 };
  private readonly honest: boolean[];

  constructor(
    private readonly match: Match,
    nodes: number,
    isHonest: (node: number) => boolean,
    private readonly keepsTime: (peer: number) => boolean,
    stays?: readonly Stay[],
  ) {
    this.honest = Array.from({ length: nodes }, (_, node) => isHonest(node));
    this.views = Array.from({ length: nodes }, () => new View());
    const honest = match.everyone.filter(isHonest);
    const movers = new Set(honest.filter(keepsTime));
    this.freshness = match.sectors
      ? new NearbyFreshness(match, honest, movers, stays)
      : new Freshness(match, honest, movers, stays);
  }

  segmentKey(mover: number, epoch: number): number {
    return epoch * this.match.peers + mover;
  }

  observe(node: number, note: Note, atMs: number): void {
    const view = this.views[node];
    switch (note.what) {
      case 'signed':
        view.signed.update(note.header);
        view.lastSignedEpoch = note.epoch;
        if (note.samples === 0) break;
        view.lastPlayedEpoch = note.epoch;
        this.takeSegment(note.header);
        break;
      case 'holds':
        // With sectors, a liar that withheld its call fetches the segment only for the dispute.
        if (
          atMs >= this.match.schedule.endMs(note.epoch + 1) &&
          (!this.match.sectors || this.honest[node])
        )
          this.heldLate.add(this.segmentKey(note.mover, note.epoch));
        if (this.honest[node] && this.honest[note.mover]) {
          this.freshness.holdsTick(node, note.mover, this.lastTickOf(note), atMs);
          this.timeSeat(node, note, atMs);
        }
        break;
      case 'sees':
        if (this.honest[node] && this.honest[note.mover])
          this.freshness.holdsTick(node, note.mover, note.tick, atMs);
        break;
      case 'simulated':
        view.signed.update(note.state);
        this.takeState(note);
        view.samplesChecked += note.samples;
        view.samplesInPlay.main += note.samples;
        break;
      case 'voted': {
        view.judged++;
        const key = this.segmentKey(note.mover, note.epoch);
        const audit = this.audits.get(key) ?? { vote: note.vote, unanimous: true };
        audit.unanimous &&=
          audit.vote.firstBadTick === note.vote.firstBadTick &&
          audit.vote.checksum === note.vote.checksum;
        this.audits.set(key, audit);
        break;
      }
      case 'abstained':
        if (note.lacking === 'budget') view.shed++;
        else view.lacked++;
        break;
      case 'checked':
        view.samplesChecked += note.samples;
        if (!note.podium) view.samplesInPlay[note.inline ? 'main' : 'checker'] += note.samples;
        break;
      case 'verified':
        view.signaturesChecked += note.signatures;
        break;
      case 'upheld':
        view.upheld.add(this.segmentKey(note.mover, note.epoch));
        break;
      case 'convicted':
        view.endSuspicion(note.peer, atMs);
        if (!view.convictedMs.has(note.peer)) view.convictedMs.set(note.peer, atMs);
        if (note.proof && this.honest[node] && !this.proofs.has(note.peer))
          this.proofs.set(note.peer, note.proof);
        break;
      case 'suspected':
        view.suspect(note.peer, atMs);
        break;
      case 'cleared':
        view.endSuspicion(note.peer, atMs);
        break;
      case 'podium':
        view.podium = note;
        break;
      case 'desync':
        view.desynced = true;
        break;
      case 'dropped':
        view.dropped++;
        break;
      case 'finished':
        view.suspectedAtEnd = note.suspected;
        break;
      case 'called':
      case 'roster':
      case 'ending':
        break;
    }
  }

  /** For a peer whose last notes were lost, so that audits cannot outnumber the counted segments. */
  forgetUnsigned(mover: number): void {
    const { playEpochs } = this.match.schedule;
    for (let epoch = this.views[mover].lastSignedEpoch + 1; epoch < playEpochs; epoch++)
      this.audits.delete(this.segmentKey(mover, epoch));
  }

  private lastTickOf({ mover, epoch }: { mover: number; epoch: number }): number {
    return this.match.schedule.firstTick(epoch) + this.match.ticksDueIn(mover, epoch) - 1;
  }

  private timeSeat(
    node: number,
    { mover, epoch }: { mover: number; epoch: number },
    atMs: number,
  ): void {
    const { election, schedule } = this.match;
    if (!election.holdsPublicSeat(node, mover, epoch) || !this.keepsTime(mover)) return;
    this.seatDelay.part += (atMs - schedule.endMs(epoch)) / 1000;
    this.seatDelay.whole++;
  }

  private takeSegment(payload: Bytes): void {
    const header = { payload, signature: NO_BYTES };
    const { author, epoch, fields } = Envelope.read(this.match, { header })!;
    this.segments++;
    this.scores.set(author, fields.score);
    if (this.freshness instanceof NearbyFreshness)
      this.freshness.placed(author, epoch, this.match.game.positionOf(author, fields)!);
  }

  private takeState({ state, position, score }: Note & { what: 'simulated' }): void {
    const { mover, tick } = Update.decode(state);
    this.scores.set(mover, score);
    if (this.freshness instanceof NearbyFreshness)
      this.freshness.placed(mover, this.match.schedule.epochOf(tick), position);
  }

  /** Headers hash their segments and votes, so this covers all that was signed, and every verdict. */
  get digest(): string {
    const hash = createHash('sha256');
    for (const { signed, convictedMs } of this.views) {
      hash
        .update(signed.copy().digest())
        .update(`${[...convictedMs.keys()].sort((a, b) => a - b).join()};`);
    }
    return hash.digest('hex');
  }
}
