// One request and its answer, between a player that joins and one that is in the match.
import type { AbortOptions, Libp2p, PeerId, Stream } from '@libp2p/interface';
import { decode, encode } from 'it-length-prefixed';
import type { Bytes } from '../protocol/crypto.js';
import { JoinRequest, Welcome } from './generated/join.js';

/** A welcome has room for the most admissions that a match can have. */
const MOST_BYTES = { request: 256, welcome: 4 * 1024 * 1024 };
export const ANSWER_MS = 10_000;

const protocolOf = (matchId: string): string => `/scrutineer/join/1/${matchId}`;

export interface Answer {
  welcome: Welcome;
  /** When it was written, by `performance.now`, if the way back took as long as the way there. */
  writtenMs: number;
  /** There and back. `writtenMs` may be out by half of it. */
  tripMs: number;
}

export async function askToJoin(
  node: Libp2p,
  { peer, matchId, ...request }: { peer: PeerId; matchId: string } & Partial<JoinRequest>,
  { signal }: Required<AbortOptions>,
): Promise<Answer> {
  const options = { signal, runOnLimitedConnection: true };
  // libp2p would dial again if it had only a relayed connection. An older one may be a reloaded page's.
  const newest = node
    .getConnections(peer)
    .filter(({ status }) => status === 'open')
    .sort((a, b) => a.timeline.open - b.timeline.open)
    .at(-1);
  const connection = newest ?? (await node.dial(peer, options));
  const stream = await connection.newStream(protocolOf(matchId), options);
  return using(stream, signal, async () => {
    const askedMs = performance.now();
    stream.send(encode.single(JoinRequest.encode(request)));
    const welcome = Welcome.decode(await firstFrame(stream, MOST_BYTES.welcome));
    const tripMs = performance.now() - askedMs;
    return { welcome, writtenMs: askedMs + tripMs / 2, tripMs };
  });
}

/** Returns what stops it. */
export async function answerJoiners(
  node: Libp2p,
  matchId: string,
  answer: (from: PeerId, request: JoinRequest, signal: AbortSignal) => Promise<Partial<Welcome>>,
): Promise<() => Promise<void>> {
  await node.handle(
    protocolOf(matchId),
    (stream, { remotePeer }) => {
      const signal = AbortSignal.timeout(ANSWER_MS);
      return using(stream, signal, async () => {
        const request = JoinRequest.decode(await firstFrame(stream, MOST_BYTES.request));
        const bytes = Welcome.encode(await answer(remotePeer, request, signal));
        stream.send(encode.single(bytes, { maxDataLength: MOST_BYTES.welcome }));
      });
    },
    { runOnLimitedConnection: true },
  );
  return () => node.unhandle(protocolOf(matchId));
}

async function firstFrame(stream: Stream, maxDataLength: number): Promise<Bytes> {
  for await (const frame of decode(stream, { maxDataLength }))
    return new Uint8Array(frame.subarray());
  throw new Error('it closed the stream');
}

async function using<T>(stream: Stream, signal: AbortSignal, use: () => Promise<T>): Promise<T> {
  const abort = (): void => stream.abort(new Error('no answer came in time'));
  signal.addEventListener('abort', abort);
  try {
    const result = await use();
    await stream.close({ signal }).catch(() => undefined);
    return result;
  } catch (error) {
    stream.abort(error as Error);
    throw error;
  } finally {
    signal.removeEventListener('abort', abort);
  }
}
