import type { Ed25519PrivateKey } from '@libp2p/interface';
import { z } from 'zod';
import { parseUserValue } from '../games/user-value.js';
import { InputError } from '../io/input-error.js';
import { keys, quantity, TIME } from '../io/values.js';
import { signerFor } from '../net/crypto.js';
import { HASH_BYTES } from '../protocol/crypto.js';
import { attachmentOf } from './attachment.js';
import { found } from './found.js';
import { join } from './join.js';
import type { AnyAttachment, AnyAttachOptions, CommonOptions } from './options.js';
import type { Store } from './store.js';
import { termsOf } from './terms.js';

const checkedLater = z.unknown().optional();
const callback = z
  .custom((value) => typeof value === 'function', 'this takes a function')
  .optional();
const store = z.custom<Partial<Store> | null>(
  (given) =>
    (['entries', 'set', 'delete'] as const).every(
      (method) => typeof (given as Partial<Store> | null)?.[method] === 'function',
    ),
  'this takes a store, which has `entries`, `set` and `delete`; await the function that opens it',
);
const optionsShape = keys({
  node: checkedLater,
  privateKey: checkedLater,
  players: checkedLater,
  game: checkedLater,
  rules: checkedLater,
  join: checkedLater,
  store: store.optional(),
  lobbyTimeout: checkedLater,
  signal: checkedLater,
  onMove: callback,
  onRoster: callback,
  onSuspicion: callback,
  onConviction: callback,
});
const lobbyTimeout = quantity(TIME, { min: 0.001, max: 3600 }).default(30);

export async function attach(options: AnyAttachOptions): Promise<AnyAttachment> {
  checkKeys(parseUserValue(optionsShape, options, 'attach'));
  const { signal } = options;
  signal?.throwIfAborted();
  const signer = signerFor(checkNode(options));
  const timeoutMs = 1000 * parseUserValue(lobbyTimeout, options.lobbyTimeout, 'lobbyTimeout');
  // A new secret makes a new match id or admission, so nothing that this key signed before can count against it.
  const player = { signer, secret: crypto.getRandomValues(new Uint8Array(HASH_BYTES)) };
  const terms = options.join ? undefined : await termsOf(options);

  const deadline = new AbortController();
  const giveUp = (): void => deadline.abort();
  const timer = setTimeout(giveUp, timeoutMs);
  signal?.addEventListener('abort', giveUp);
  try {
    signal?.throwIfAborted();
    const { session, originMs } = await (options.join
      ? join(options, player, deadline.signal)
      : found(options, terms!, player, deadline.signal));
    if (!signal?.aborted) return attachmentOf(session, session.play(originMs));
    await session.close();
    throw signal.reason;
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', giveUp);
  }
}

function checkKeys(given: z.output<typeof optionsShape>): void {
  const refuse = (key: string, problem: string): never => {
    throw new InputError({ source: 'attach' }, `${key}: ${problem}`);
  };
  for (const key of ['join', 'store'] as const)
    if (given[key] !== undefined && given.game === undefined)
      refuse(key, 'only a match with a `game` can be joined, or come back to');
  for (const key of ['players', 'rules'] as const)
    if (given[key] !== undefined && given.join !== undefined)
      refuse(key, 'leave it out, since a player that joins is told it');
}

/** Types cannot say all of this, and a program in JavaScript has none. */
function checkNode({ node, privateKey }: Partial<CommonOptions>): Ed25519PrivateKey {
  const refuse = (source: string, problem: string): InputError =>
    new InputError({ source }, problem);
  if (node?.status !== 'started') throw refuse('node', 'give a libp2p node that has been started');
  if (!('score' in (node.services.pubsub ?? {}))) {
    throw refuse(
      'node',
      'it has no GossipSub; make it with services: { identify: identify(), pubsub: gossipsub() }',
    );
  }
  if (node.peerId.type !== 'Ed25519')
    throw refuse('node', `its key is ${node.peerId.type}, and proofs need an Ed25519 key`);
  if (privateKey?.type !== 'Ed25519' || !privateKey.publicKey.equals(node.peerId.publicKey))
    throw refuse('privateKey', 'give the key that the node was made with');
  return privateKey;
}
