import { randomBytes } from 'node:crypto';
import type { Ed25519PrivateKey } from '@libp2p/interface';
import { z } from 'zod';
import { signerFor } from '../net/crypto.js';
import { LobbyRounds, RoundsError } from '../net/libp2p/lobby-rounds.js';
import { HASH_BYTES } from '../protocol/crypto.js';
import { keys, quantity, TIME } from '../io/values.js';
import { parseUserValue } from '../games/user-value.js';
import { InputError } from '../io/input-error.js';
import { Negotiation } from './lobby.js';
import type { AnyAttachment, AnyAttachOptions, AttachOptions, CommonOptions } from './options.js';
import { exemptAddressesOf } from './scoring.js';
import { Session } from './session.js';
import { termsOf } from './terms.js';

const checkedLater = z.unknown().optional();
const callback = z
  .custom((value) => typeof value === 'function', 'this takes a function')
  .optional();
const optionsShape = keys({
  node: checkedLater,
  privateKey: checkedLater,
  players: checkedLater,
  game: checkedLater,
  rules: checkedLater,
  lobbyTimeout: checkedLater,
  signal: checkedLater,
  onMove: callback,
  onSuspicion: callback,
  onConviction: callback,
} satisfies Record<keyof AttachOptions | 'game', z.ZodType>);
const lobbyTimeout = quantity(TIME, { min: 0.001, max: 3600 }).default(30);

export async function attach(options: AnyAttachOptions): Promise<AnyAttachment> {
  parseUserValue(optionsShape, options, 'attach');
  const { node, signal } = options;
  signal?.throwIfAborted();
  const key = checkNode(options);
  const timeoutMs = 1000 * parseUserValue(lobbyTimeout, options.lobbyTimeout, 'lobbyTimeout');
  const terms = await termsOf(options);
  const ids = terms.roster;
  const index = ids.findIndex((id) => id.equals(node.peerId));
  if (index < 0)
    throw new InputError({ source: 'players' }, `list this node too: ${node.peerId.toString()}`);
  // A new secret makes a new match id, so nothing that this key signed before can count against it.
  const secret = new Uint8Array(randomBytes(HASH_BYTES));
  const identity = { index, signer: signerFor(key), secret };

  const deadline = new AbortController();
  const giveUp = (): void => deadline.abort();
  const timer = setTimeout(giveUp, timeoutMs);
  signal?.addEventListener('abort', giveUp);
  const rounds = new LobbyRounds(node, ids.toSpliced(index, 1), deadline.signal);
  // Before the first round, so that no player's subscription reaches a node that ignores it.
  const endExemption = exemptAddressesOf(ids.map(String), node.services.pubsub);
  let session: Session | undefined;
  try {
    signal?.throwIfAborted();
    await rounds.open();
    let originMs: number;
    try {
      const negotiation = new Negotiation(rounds, terms, identity);
      await negotiation.compareTerms(node.services.pubsub.globalSignaturePolicy);
      const match = await negotiation.writeCharter();
      session = new Session(options, terms, match, identity);
      await session.listen();
      await rounds.until('has no GossipSub link to', ({ id }) => session!.gossipsWith(id));
      session.connect();
      await negotiation.confirm(match);
      originMs = performance.now();
    } finally {
      await rounds.close();
    }
    signal?.throwIfAborted();
    return session.start(originMs, endExemption);
  } catch (error) {
    endExemption();
    await session?.leave();
    signal?.throwIfAborted();
    throw error instanceof RoundsError ? new InputError({ source: 'lobby' }, error.message) : error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', giveUp);
  }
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
