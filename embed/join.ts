// Entering a match that has begun: for the first time, or from a store.
import type { PeerId } from '@libp2p/interface';
import { multiaddr } from '@multiformats/multiaddr';
import { equals } from 'uint8arrays/equals';
import { toString } from 'uint8arrays/to-string';
import { z } from 'zod';
import { MissingGameError } from '../games/module/game.js';
import { openMatch, type AnyMatch } from '../games/open.js';
import { parseUserValue } from '../games/user-value.js';
import { InputError, quoted } from '../io/input-error.js';
import { reasonOf } from '../io/reason.js';
import { keys } from '../io/values.js';
import { systemCrypto } from '../net/crypto.js';
import { MatchCache } from '../net/match-cache.js';
import { storedMembers } from '../peer/store.js';
import { linkOf, sealApplication } from '../protocol/admission.js';
import { readCharter } from '../protocol/charter.js';
import { tryDecode } from '../protocol/codec.js';
import { NO_BYTES, type Bytes, type Identity } from '../protocol/crypto.js';
import { Signed } from '../protocol/generated/wire.js';
import { ProtocolError } from '../protocol/limits.js';
import type { Welcome } from './generated/join.js';
import { askToJoin, type Answer } from './join-channel.js';
import { loadModule } from './module-game.js';
import type { AnyJoinOptions } from './options.js';
import { idOfKey } from './players.js';
import { RACE } from './race-game.js';
import { Session } from './session.js';
import { MatchStore } from './store.js';
import { ed25519Id } from './terms.js';

/** A refusal is another player's text. */
const LONGEST_REFUSAL = 400;

const CLOCK = { goodTripMs: 100, mostAsks: 5 };

const joinShape = keys({
  match: z
    .string('this takes the id of the match')
    .regex(/^[\da-f]{64}$/i, 'this takes the id of the match, as `match.id` has it'),
  via: z.custom((id) => id !== undefined, 'this takes the peer id of a player of the match'),
});

const refusal = (problem: string): InputError => new InputError({ source: 'join' }, problem);

/** Gives a session that listens, and when its match began. Throws an InputError. */
export async function join(
  options: AnyJoinOptions,
  newcomer: Omit<Identity, 'index'>,
  signal: AbortSignal,
): Promise<{ session: Session; originMs: number }> {
  const given = parseUserValue(joinShape, options.join, 'join');
  const [matchId, via] = [given.match.toLowerCase(), ed25519Id(String(given.via), 'join', 'via')];
  const game = options.game === 'race' ? RACE : await loadModule(options.game);
  const ask = (application?: Bytes): Promise<Answer> =>
    answerOf(via, askToJoin(options.node, { peer: via, matchId, application }, { signal }));
  const store = await MatchStore.open(options.store, matchId);
  let session: Session | undefined;
  try {
    const { welcome: first, writtenMs } = await promptestOf(ask);
    const charter = readCharter(systemCrypto, first.charter);
    if (toString(charter.id, 'base16') !== matchId)
      throw new ProtocolError("its charter is another match's");
    if (!game.isIn(charter)) throw new MissingGameError(charter.rules.game!);
    const match = openMatch(systemCrypto, charter, { ...game.code, cache: new MatchCache() });
    const { secret, admission } = store.player ?? { ...newcomer, admission: NO_BYTES };
    let welcome = first;
    if (admission.length === 0) {
      await store.keepPlayer({ secret, admission });
      ({ welcome } = await ask(Signed.encode(sealApplication(match, { ...newcomer, secret }))));
    }
    for (const member of storedMembers(store.stored, match)) match.enrol(member);
    enrolAll(match, welcome);
    const index = placeIn(match, newcomer.signer.publicKey, { secret, admission });
    await store.keepPlayer({ secret, admission: match.member(index).admission });
    await learnAddresses(options, match, welcome);
    session = new Session({
      options,
      match,
      charter: first.charter,
      identity: { ...newcomer, index, secret },
      game,
      store,
      contacts: welcome.contacts.map(({ member }) => member),
    });
    await session.listen();
    return { session, originMs: writtenMs - first.nowMs };
  } catch (error) {
    await (session?.close() ?? store.close(false));
    if (error instanceof MissingGameError) {
      const { name, version } = error.wanted;
      const wanted = `the match plays ${quoted(name)}, version ${version}`;
      throw new InputError({ source: 'game' }, `${wanted}; this is another game, version or build`);
    }
    throw error instanceof ProtocolError ? refusal(`${via.toString()}: ${error.message}`) : error;
  }
}

/** One slow answer would start this player's clock wrong, and have it suspected until it is corrected. */
async function promptestOf(ask: () => Promise<Answer>): Promise<Answer> {
  let best = await ask();
  for (let asks = 1; asks < CLOCK.mostAsks && best.tripMs > CLOCK.goodTripMs; asks++) {
    const next = await ask();
    if (next.tripMs < best.tripMs) best = next;
  }
  return best;
}

async function answerOf(via: PeerId, asking: Promise<Answer>): Promise<Answer> {
  const answer = await asking.catch((error: Error) => {
    throw refusal(
      error.name === 'UnsupportedProtocolError'
        ? `${via.toString()} is not playing that match, which may be over`
        : `cannot reach ${via.toString()}: ${reasonOf(error)}`,
    );
  });
  const { refusal: said, nowMs } = answer.welcome;
  if (said) throw refusal(`this node is refused: ${said.slice(0, LONGEST_REFUSAL)}`);
  if (!(nowMs >= 0 && nowMs < Infinity)) throw new ProtocolError('its clock is malformed');
  return answer;
}

/** Those past the ones that it has. */
function enrolAll(match: AnyMatch, { admissions }: Welcome): void {
  for (const bytes of admissions.slice(match.peers - match.founders)) {
    const signed = tryDecode(Signed, bytes);
    const member = signed && match.readAdmission(signed);
    const isNext =
      member?.index === match.peers && member.firstEpoch >= match.firstEpochOf(match.peers - 1);
    if (!isNext) throw new ProtocolError(`its admission for place ${match.peers} is not sound`);
    match.enrol(member);
  }
}

/** The place that the player had, or else the first that was given to its secret. */
function placeIn(
  match: AnyMatch,
  publicKey: Bytes,
  { secret, admission }: { secret: Bytes; admission: Bytes },
): number {
  const link = linkOf(match.crypto, secret);
  const place = match.everyone.find((index) => {
    const member = match.member(index);
    return admission.length > 0 ? equals(member.admission, admission) : equals(member.link, link);
  });
  if (place === undefined) throw new ProtocolError('its roster has no place for this player');
  if (equals(match.member(place).publicKey, publicKey)) return place;
  const owner = idOfKey(match.member(place).publicKey).toString();
  throw new InputError({ source: 'store' }, `it is that of another player, ${owner}`);
}

async function learnAddresses(
  { node }: AnyJoinOptions,
  match: AnyMatch,
  { contacts }: Welcome,
): Promise<void> {
  for (const { member, addresses } of contacts) {
    const id = idOfKey(match.member(member).publicKey);
    if (id.equals(node.peerId) || addresses.length === 0) continue;
    try {
      await node.peerStore.merge(id, { multiaddrs: addresses.map((bytes) => multiaddr(bytes)) });
    } catch {
      // The node may have another way to that player.
    }
  }
}
