// podium.json: who won, with each place's whole chain, so that anyone can replay it offline.
import { toHex } from '@exodus/bytes/hex.js';
import { z } from 'zod';
import { openMatch } from '../games/open.js';
import { systemCrypto, peerIdOf } from '../net/crypto.js';
import type { Place } from '../peer/machine.js';
import { watchMembers, type Charter } from '../protocol/charter.js';
import { tryDecode } from '../protocol/codec.js';
import type { Bytes } from '../protocol/crypto.js';
import { admissionsOf } from '../protocol/envelope.js';
import { Signed } from '../protocol/generated/wire.js';
import { ProtocolError } from '../protocol/limits.js';
import { replayPodium } from '../referee/podium-replay.js';
import {
  AS_OPTIONS,
  askingForCode,
  base64,
  base64Bytes,
  charterOfMatch,
  codeIn,
  expectSame,
  PADDED,
  refusing,
  type HowToGive,
  type MatchCode,
  type Verified,
  type VerifyOptions,
} from './evidence.js';

export const PODIUM_FORMAT = 1;

/** Self-contained. Only `charter` and the `pages` are evidence; the rest is read out of them. */
export interface PodiumFile {
  format: typeof PODIUM_FORMAT;
  /** The best first. */
  podium: Place[];
  /** The match id, in hexadecimal. */
  match: string;
  /** The rules, and the members that the chains need. In base64, like each page. */
  charter: string;
  /** For each place: the peer's id, its admission if it joined late, and its signed segments, as packets of kind `page`. */
  chains: { id: string; admission?: string; pages: string[] }[];
}

export type PodiumVerification = Verified<PodiumFile>;

/** Stops at the first bad item. `z.array` reports each, and enough of them overflow the stack. */
function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.array(z.unknown()).transform((items, context) => {
    const list: Item[] = [];
    for (const [index, input] of items.entries()) {
      const { success, data, error } = item.safeParse(input);
      if (!success) {
        context.issues.push({ code: 'custom', input, path: [index, ...error.issues[0].path] });
        break;
      }
      list.push(data);
    }
    return list;
  });
}

const podiumFile = z.object({
  format: z.literal(PODIUM_FORMAT),
  podium: listOf(z.object({ peer: z.number(), score: z.number() })),
  match: z.string(),
  charter: base64Bytes,
  chains: listOf(
    z.object({ id: z.string(), admission: base64Bytes.optional(), pages: listOf(base64Bytes) }),
  ),
});

/**
 * Replays the pages of each place, the best first. Throws a MissingPlugInError or a
 * MissingGameError if that takes code which is neither built in nor given.
 */
export function verifyChains(
  charter: Charter,
  chains: readonly (readonly Bytes[])[],
  code: MatchCode = {},
  /** Of any that joined late. */
  admissions: readonly Signed[] = [],
): PodiumVerification {
  return refusing(() => {
    const { watched, asked } = watchMembers(charter);
    const match = openMatch(systemCrypto, watched, code);
    for (const signed of admissions) {
      const member = match.readAdmission(signed);
      if (!member || !match.enrol(member)) throw new ProtocolError('an admission is not sound');
    }
    const places = replayPodium(match, chains);
    const file: PodiumFile = {
      format: PODIUM_FORMAT,
      podium: places.map(({ finish }) => ({ peer: finish.author, score: finish.score })),
      match: toHex(match.id),
      charter: base64(charter.excerpt(asked)),
      chains: places.map(({ finish, pages }) => {
        const member = match.member(finish.author);
        const [signed] = admissionsOf([{ member }]);
        const admitted = signed && { admission: base64(Signed.encode(signed)) };
        return { id: peerIdOf(member.publicKey), ...admitted, pages: pages.map(base64) };
      }),
    };
    return { valid: true, file };
  });
}

/**
 * Replays the parsed JSON of a podium file, and checks that it names what its chains show. It holds
 * no code: if it rests on a plug-in or a game that is not given, this throws an InputError.
 */
export function verifyPodium(json: unknown, options: VerifyOptions = {}): PodiumVerification {
  return verifyPodiumFrom(json, codeIn(options), 'podium', AS_OPTIONS);
}

/** `how` tells the user how to give code that is missing. */
export function verifyPodiumFrom(
  json: unknown,
  code: MatchCode,
  source: string,
  how: HowToGive,
): PodiumVerification {
  return askingForCode(code, { source, kind: 'podium', how }, () =>
    refusing(() => verifyFile(json, code)),
  );
}

function verifyFile(json: unknown, code: MatchCode): PodiumVerification {
  const { data: stated, error } = podiumFile.safeParse(json);
  if (!stated) {
    const key = error.issues[0].path.join('.');
    throw new ProtocolError(key ? `its "${key}" is missing or malformed` : 'it is not a podium');
  }
  const chains = stated.chains.map(({ pages }) => pages);
  const admissions = stated.chains.flatMap(({ admission }) =>
    admission ? (tryDecode(Signed, admission) ?? []) : [],
  );
  const charter = charterOfMatch(stated.charter, stated.match);
  const verification = verifyChains(charter, chains, code, admissions);
  if (!verification.valid) return verification;

  const { file } = verification;
  if (stated.podium.length !== chains.length) {
    throw new ProtocolError(
      `the number of its places, ${stated.podium.length}, is not that of its chains, ${chains.length}`,
    );
  }
  file.podium.forEach(({ peer, score }, place) => {
    expectSame(`podium.${place}.peer`, stated.podium[place].peer, peer);
    expectSame(`podium.${place}.score`, stated.podium[place].score, score);
    expectSame(`chains.${place}.id`, stated.chains[place].id, file.chains[place].id);
    const { admission } = stated.chains[place];
    if ((admission && base64(admission)) !== file.chains[place].admission)
      throw new ProtocolError(PADDED);
    if (chains[place].some((page, i) => base64(page) !== file.chains[place].pages[i]))
      throw new ProtocolError(PADDED);
  });
  if (base64(stated.charter) !== file.charter) {
    throw new ProtocolError(
      'its charter holds more than its chains need, as when a place has been taken out',
    );
  }
  return verification;
}
