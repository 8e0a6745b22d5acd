import { emptyFetch } from '../peer/catch-up.js';
import type { Machine } from '../peer/machine.js';
import { encodePacket, kindOf } from '../protocol/codec.js';
import { NO_BYTES, type Bytes } from '../protocol/crypto.js';
import type { Envelope } from '../protocol/envelope.js';
import { openPacket } from '../protocol/packet.js';
import { GRACE } from '../protocol/schedule.js';
import type { Checked } from '../referee/output.js';
import { pageOf } from '../referee/podium.js';
import { replayNext } from '../referee/podium-replay.js';
import type { Referee } from '../referee/referee.js';

/** How often a player is asked for one page, half an epoch apart. */
const ASKS = 5;

/** How far a player's chain has been replayed. */
interface Progress {
  last?: Checked;
  /** Ends when every call so far has been answered. */
  queue: Promise<unknown>;
}

export interface VerifierLink {
  /** False once the match is over. */
  send(to: number, bytes: Bytes): boolean;
  dispatch(event: Parameters<Machine['handle']>[0]): void;
}

/** Replays players' whole chains when the game asks, each from where the last call left off. */
export class ChainVerifier {
  private readonly progress = new Map<number, Progress>();
  /** By mover: the page that was asked of it last, and has come. */
  private readonly pages = new Map<number, readonly Envelope[]>();

  constructor(
    private readonly referee: Referee,
    private readonly link: VerifierLink,
  ) {}

  /** The last tick to which the mover's chain is whole and legal. */
  verify(mover: number): Promise<number> {
    const progress = this.progress.get(mover) ?? { queue: Promise.resolve() };
    this.progress.set(mover, progress);
    const done = progress.queue.then(() => this.replay(mover, progress));
    progress.queue = done.catch(() => undefined);
    return done;
  }

  /** Call it with each direct packet. */
  hear(from: number, bytes: Bytes): void {
    if (kindOf(bytes) !== 'page' || this.pages.get(from)?.length !== 0) return;
    const packet = openPacket(this.referee.match, bytes);
    if (packet?.type === 'page') this.pages.set(from, packet.envelopes);
  }

  private async replay(mover: number, progress: Progress): Promise<number> {
    const { match, roster } = this.referee;
    let next = progress.last ? progress.last.segment.envelope.epoch + 1 : match.firstEpochOf(mover);
    for (; next <= match.finalEpochOf(mover) && next <= roster.lastPlayedBy(mover); next++) {
      const envelope = await this.envelopeOf(mover, next);
      if (!envelope) break;
      const { flaw, checked } = replayNext(envelope, progress.last);
      if (flaw && checked) {
        const request = { purpose: 'late' as const, segments: [checked.segment] };
        this.link.dispatch({ type: 'checked', request, votes: [checked.vote] });
      }
      if (flaw) break;
      progress.last = checked;
      // The game loop runs on this thread.
      await sleep(0);
    }
    this.pages.delete(mover);
    return Math.min(match.lastTickOf(mover), match.schedule.endTick(next - 1));
  }

  /** One that this peer has forgotten, or that came before its time, is asked of its mover. */
  private async envelopeOf(mover: number, epoch: number): Promise<Envelope | undefined> {
    const { archive, match } = this.referee;
    const { epochMs } = match.schedule;
    const held = archive.get(mover, epoch);
    if (held ?? !archive.isPast(mover, epoch)) return held;
    const fetched = (): Envelope | undefined =>
      this.pages
        .get(mover)
        ?.find(
          (one) =>
            one.author === mover && one.epoch === epoch && one.has('segment') && one.authentic,
        );
    const first = pageOf(match, { firstEpoch: match.firstEpochOf(mover) }, epoch);
    const slot = { author: mover, epoch: first, header: NO_BYTES };
    const request = encodePacket({ fetch: { ...emptyFetch(), pages: [slot] } });
    for (let asked = 0; asked < ASKS && !fetched(); asked++) {
      this.pages.set(mover, []);
      if (!this.link.send(mover, request)) break;
      await sleep(GRACE * epochMs);
    }
    return fetched();
  }
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
