// podium.json: who won, with each place's whole chain, so that anyone can replay it offline.
import { z } from 'zod';
import { openMatch } from '../games/open.js';
import type { LoadedKernel } from '../games/plug-ins/load.js';
import { nodeCrypto, peerIdOf } from '../net/crypto.js';
import type { Place } from '../peer/machine.js';
import { readExcerpt, watchMembers, type Charter } from '../protocol/charter.js';
import type { Bytes } from '../protocol/crypto.js';
import { ProtocolError } from '../protocol/limits.js';
import { replayPodium } from '../referee/podium-replay.js';
import {
  askingForPlugIns,
  base64,
  base64Bytes,
  PADDED,
  refusing,
  type Verified,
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
  /** For each place: the peer's id, and its signed segments, as packets of kind `page`. */
  chains: { id: string; pages: string[] }[];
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
  chains: listOf(z.object({ id: z.string(), pages: listOf(base64Bytes) })),
});

/**
 * Replays the pages of each place, the best first. Throws a MissingPlugInError if that takes a kernel
 * which is neither built in nor among the `plugIns`.
 */
export function verifyChains(
  charter: Charter,
  chains: readonly (readonly Bytes[])[],
  plugIns: readonly LoadedKernel[] = [],
): PodiumVerification {
  return refusing(() => {
    const { watched, asked } = watchMembers(charter);
    const match = openMatch(nodeCrypto, watched, { plugIns });
    const places = replayPodium(match, chains);
    const file: PodiumFile = {
      format: PODIUM_FORMAT,
      podium: places.map(({ finish }) => ({ peer: finish.author, score: finish.score })),
      match: Buffer.from(match.id).toString('hex'),
      charter: base64(charter.excerpt(asked)),
      chains: places.map(({ finish, pages }) => ({
        id: peerIdOf(match.member(finish.author).publicKey),
        pages: pages.map(base64),
      })),
    };
    return { valid: true, file };
  });
}

/**
 * Replays the parsed JSON of a podium file, and checks that it names what its chains show. It holds
 * no code: if it rests on a plug-in that is not among `kernels`, this throws an InputError.
 */
export function verifyPodium(
  json: unknown,
  { kernels = [] }: { kernels?: readonly LoadedKernel[] } = {},
): PodiumVerification {
  return verifyPodiumFrom(json, kernels, 'podium', 'in `kernels`');
}

/** `how` tells the user how to give a plug-in that is missing. */
export function verifyPodiumFrom(
  json: unknown,
  given: readonly LoadedKernel[],
  source: string,
  how: string,
): PodiumVerification {
  return askingForPlugIns(given, { source, kind: 'podium', how }, () =>
    refusing(() => verifyFile(json, given)),
  );
}

function verifyFile(json: unknown, plugIns: readonly LoadedKernel[]): PodiumVerification {
  const { data: stated, error } = podiumFile.safeParse(json);
  if (!stated) {
    const key = error.issues[0].path.join('.');
    throw new ProtocolError(key ? `its "${key}" is missing or malformed` : 'it is not a podium');
  }
  const chains = stated.chains.map(({ pages }) => pages);
  const verification = verifyChains(readExcerpt(nodeCrypto, stated.charter), chains, plugIns);
  if (!verification.valid) return verification;

  const { file } = verification;
  expectSame('match', stated.match, file.match);
  if (stated.podium.length !== chains.length) {
    throw new ProtocolError(
      `the number of its places, ${stated.podium.length}, is not that of its chains, ${chains.length}`,
    );
  }
  file.podium.forEach(({ peer, score }, place) => {
    expectSame(`podium.${place}.peer`, stated.podium[place].peer, peer);
    expectSame(`podium.${place}.score`, stated.podium[place].score, score);
    expectSame(`chains.${place}.id`, stated.chains[place].id, file.chains[place].id);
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

function expectSame(key: string, stated: string | number, shown: string | number): void {
  if (stated !== shown)
    throw new ProtocolError(`its "${key}" is not what its evidence shows, which is ${shown}`);
}
