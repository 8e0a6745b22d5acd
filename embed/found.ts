// Beginning a match: its players hold the lobby among themselves.
import { toString } from 'uint8arrays/to-string';
import { InputError } from '../io/input-error.js';
import { LobbyRounds, RoundsError } from '../net/libp2p/lobby-rounds.js';
import type { Identity } from '../protocol/crypto.js';
import { Negotiation } from './lobby.js';
import type { AnyFoundOptions } from './options.js';
import { exemptAddressesOf } from './scoring.js';
import { Session } from './session.js';
import { MatchStore } from './store.js';
import type { Terms } from './terms.js';

/** Gives a session that listens, and when its match began. Throws an InputError. */
export async function found(
  options: AnyFoundOptions,
  terms: Terms,
  player: Omit<Identity, 'index'>,
  signal: AbortSignal,
): Promise<{ session: Session; originMs: number }> {
  const { node } = options;
  const { roster: ids, game } = terms;
  const index = ids.findIndex((id) => id.equals(node.peerId));
  if (index < 0)
    throw new InputError({ source: 'players' }, `list this node too: ${node.peerId.toString()}`);
  const identity = { ...player, index };
  const rounds = new LobbyRounds(node, ids.toSpliced(index, 1), signal);
  // Before the first round, so that no player's subscription reaches a node that ignores it.
  const endExemption = exemptAddressesOf(() => ids, node.services.pubsub);
  let store: MatchStore | undefined;
  let session: Session | undefined;
  try {
    await rounds.open();
    try {
      const negotiation = new Negotiation(rounds, terms, identity);
      const admitter = await negotiation.compareTerms(node.services.pubsub.globalSignaturePolicy);
      const { match, charter } = await negotiation.writeCharter(admitter);
      store = await MatchStore.open(options.store, toString(match.id, 'base16'));
      await store.keepPlayer({ secret: player.secret, admission: match.member(index).admission });
      session = new Session({ options, match, charter, identity, game, store });
      await session.listen();
      await rounds.until('has no GossipSub link to', ({ id }) => session!.gossipsWith(id));
      session.connect();
      await negotiation.confirm(match);
      return { session, originMs: performance.now() };
    } finally {
      await rounds.close();
    }
  } catch (error) {
    await (session?.close(true) ?? store?.close(true));
    throw error instanceof RoundsError ? new InputError({ source: 'lobby' }, error.message) : error;
  } finally {
    endExemption();
  }
}
