import type { Libp2p, PeerId, Stream } from '@libp2p/interface';
import { decode, encode } from 'it-length-prefixed';
import { setMaxListeners } from 'main-event';
import { reasonOf } from '../../io/reason.js';
import type { Bytes } from '../../protocol/crypto.js';

const PROTOCOL = '/scrutineer/lobby/1';
const MAX_FRAME_BYTES = 1024;
/** Nobody can be more than one round ahead. */
const MAX_UNREAD = 2;
const POLL_MS = 10;
const REDIAL_MS = 200;
const RELAYED_TOO = { runOnLimitedConnection: true };

/** The others did not do their part. The message says who, and how. */
export class RoundsError extends Error {
  override name = 'RoundsError';
}

interface Partner {
  id: PeerId;
  outbound?: Stream;
  inbound?: Stream;
  unread: Bytes[];
  left: boolean;
  /** Why it could not be reached, the last time that it was tried. */
  trouble?: string;
}

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
const reached = ({ outbound }: Partner): boolean => outbound?.writeStatus === 'writable';
const present = ({ inbound, left }: Partner): boolean => inbound !== undefined && !left;

/** Some nodes that know each other's ids take turns: each tells all the others one thing, and hears theirs. */
export class LobbyRounds {
  private readonly partners: Partner[];
  private readonly closed = new AbortController();
  /** Until it has, the others may come and go. */
  private spoken = false;

  /** Once `deadline` fires, whatever waits throws a RoundsError. */
  constructor(
    private readonly node: Libp2p,
    others: readonly PeerId[],
    private readonly deadline: AbortSignal,
  ) {
    this.partners = others.map((id) => ({ id, unread: [], left: false }));
    // There is a listener for each partner.
    setMaxListeners(Infinity, this.closed.signal, deadline);
  }

  /** Throws a RoundsError, and needs no closing, if the node is in another lobby. */
  async open(): Promise<void> {
    if (this.node.getProtocols().includes(PROTOCOL))
      throw new RoundsError('this node is in another lobby; wait until that has ended');
    await this.node.handle(
      PROTOCOL,
      (stream, { remotePeer }) => this.read(stream, remotePeer),
      RELAYED_TOO,
    );
    for (const partner of this.partners) void this.reach(partner);
  }

  /** What each of the others said, in their order. */
  async exchange(bytes: Bytes): Promise<Bytes[]> {
    if (!this.spoken)
      await this.until('cannot reach', (partner) => reached(partner) && present(partner));
    this.spoken = true;
    for (const { outbound } of this.partners.filter(reached)) outbound!.send(encode.single(bytes));
    await this.until('has no answer from', ({ unread }) => unread.length > 0);
    return this.partners.map(({ unread }) => unread.shift()!);
  }

  /** Waits until `ready` holds for each of the others. `failing` words the complaint if it does not. */
  async until(failing: string, ready: (partner: Readonly<Partner>) => boolean): Promise<void> {
    for (;;) {
      const awaited = this.partners.filter((partner) => !ready(partner));
      if (awaited.length === 0) return;
      const gone = this.spoken && awaited.find(({ left }) => left);
      if (gone) throw new RoundsError(`${gone.id.toString()} left before the match began`);
      if (this.deadline.aborted) {
        const names = awaited.map(
          ({ id, trouble }) => id.toString() + (trouble ? ` (${trouble})` : ''),
        );
        throw new RoundsError(`the time is up, and this node ${failing} ${names.join(', ')}`);
      }
      await sleep(POLL_MS);
    }
  }

  async close(): Promise<void> {
    this.closed.abort();
    for (const { inbound } of this.partners) inbound?.abort(new RoundsError('left the lobby'));
    // Gently, so that the others still get the last thing said.
    const closing = this.partners.map(async ({ outbound }) =>
      outbound?.close({ signal: this.deadline }).catch((error: Error) => outbound.abort(error)),
    );
    await Promise.allSettled([this.node.unhandle(PROTOCOL), ...closing]);
  }

  /** The other may not have opened its lobby yet, or may open it anew, so this keeps trying. */
  private async reach(partner: Partner): Promise<void> {
    const { signal } = this.closed;
    while (!signal.aborted && !this.spoken) {
      try {
        if (!reached(partner))
          partner.outbound = await this.node.dialProtocol(partner.id, PROTOCOL, {
            signal,
            ...RELAYED_TOO,
          });
        partner.trouble = undefined;
      } catch (error) {
        partner.trouble = reasonOf(error);
      }
      await sleep(REDIAL_MS);
    }
  }

  /** libp2p resets the stream if this throws. */
  private async read(stream: Stream, from: PeerId): Promise<void> {
    const partner = this.partners.find(({ id }) => id.equals(from));
    if (!partner || this.spoken || this.closed.signal.aborted)
      throw new RoundsError('not awaited in this lobby');
    partner.inbound?.abort(new RoundsError('it has come again'));
    const unread: Bytes[] = [];
    Object.assign(partner, { inbound: stream, unread, left: false });
    try {
      await stream.close();
      for await (const frame of decode(stream, { maxDataLength: MAX_FRAME_BYTES })) {
        if (unread.push(new Uint8Array(frame.subarray())) > MAX_UNREAD)
          throw new RoundsError('out of turn');
      }
    } finally {
      if (partner.inbound === stream) partner.left = true;
    }
  }
}
