// Damages the files that users pass around: proofs, podiums and scenarios.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as format1 from '../../embed/format-1/generated/messages.js';
import { verifyChains, verifyPodium } from '../../embed/podium-file.js';
import { verifyEvidence, verifyProof, type ProofFile } from '../../embed/proof-file.js';
import { loadKernel } from '../../games/plug-ins/load.js';
import { InputError } from '../../io/input-error.js';
import { packageFile } from '../../io/package-file.js';
import { NO_BYTES, type Bytes } from '../../protocol/crypto.js';
import * as wire from '../../protocol/generated/wire.js';
import { bundledFiles, parseScenario } from '../../sim/scenario/load.js';
import { podiumOf } from '../../sim/score/podiums.js';
import type { Dice } from './dice.js';
import { CROWDED, recorded, type Target } from './fuzz-packets.js';
import { mutateBytes, mutateFields, mutateText } from './mutate.js';

const RELEASED = packageFile('test', 'released');

interface Codec<Message> {
  encode(message: Message): Uint8Array;
  decode(bytes: Uint8Array): Message;
}

/** Both are in base64. It changes bytes, or one field of the message that they hold. */
function damaged<Message>(dice: Dice, codec: Codec<Message>, text: string, other: string): string {
  const [bytes, donor] = [text, other].map(
    (one): Bytes => new Uint8Array(Buffer.from(one, 'base64')),
  );
  const changed = dice.chance(0.5)
    ? mutateBytes(dice, bytes, donor)
    : codec.encode(mutateFields(dice, codec.decode(bytes), donor));
  return Buffer.from(changed).toString('base64');
}

/** One key of the file, with a value of another kind. */
function misstated(dice: Dice, file: object, text: string): object {
  const odd = [null, undefined, -1, 1, 2, [], [null], {}, '', mutateText(dice, text, text)];
  return { [dice.pick(Object.keys(file))]: dice.pick(odd) };
}

/** A changed file may pass only as the very file that it was. */
function outcomeOf(verify: () => { valid: boolean; file?: object }, original: object): string {
  try {
    const { valid, file } = verify();
    if (valid && !isDeepStrictEqual(file, original)) throw new Error('a changed file passed');
    return valid ? 'unchanged' : 'refused';
  } catch (error) {
    // A changed charter may name a plug-in or a game that nobody has.
    if (error instanceof InputError && /takes the (plug-in|game)/.test(error.message))
      return 'no verdict';
    throw error;
  }
}

function damagingProofs<Packet, Charter>(
  files: readonly ProofFile[],
  codecs: { proof: Codec<Packet>; charter: Codec<Charter> },
  options: Parameters<typeof verifyProof>[1] = {},
): Target {
  return (dice) => {
    const [file, donor] = [dice.pick(files), dice.pick(files)];
    const change = dice.pick<() => object>([
      () => ({ proof: damaged(dice, codecs.proof, file.proof, donor.proof) }),
      () => ({ proof: damaged(dice, codecs.proof, file.proof, donor.proof) }),
      () => ({ charter: damaged(dice, codecs.charter, file.charter, donor.proof) }),
      () => ({ charter: damaged(dice, codecs.charter, file.charter, donor.charter) }),
      () => misstated(dice, file, file.proof),
    ])();
    return outcomeOf(() => verifyProof({ ...file, ...change }, options), file);
  };
}

function fileOf<File>(
  verification: { valid: true; file: File } | { valid: false; reason: string },
): File {
  if (!verification.valid) throw new Error(verification.reason);
  return verification.file;
}

/** Damages true proofs. None may pass with other evidence, or against another peer. */
export async function proofTarget(): Promise<Target> {
  const { match, observations } = await recorded({
    cheaters: ['teleport', 'equivocate', 'undo', 'false-update'].map((cheat) => ({
      cheat,
      start: 0.3,
    })),
    corrupt_referees: [{ lie: 'frame' }, { lie: 'double-vote' }],
  });
  const files = [...observations.proofs.values()].map((packet) =>
    fileOf(verifyEvidence(match.charter, packet)),
  );
  return damagingProofs(files, { proof: wire.Packet, charter: wire.CharterExcerpt });
}

/** The same for the proofs of format 1 that releases have stored. */
export async function releasedProofTarget(): Promise<Target> {
  const kernels = [await loadKernel(join(RELEASED, '257012e', 'speed-limit.js'))];
  const files = readdirSync(RELEASED, { recursive: true, encoding: 'utf8' })
    .filter((name) => /(proofs|staged).*\.json$/.test(name))
    .sort()
    .map((name) => JSON.parse(readFileSync(join(RELEASED, name), 'utf8')) as ProofFile)
    .filter(({ format }) => format === 1)
    .map((file) => fileOf(verifyProof(file, { kernels })));
  return damagingProofs(files, { proof: format1.Packet, charter: format1.Charter }, { kernels });
}

/** Damages true podiums. None may pass with other chains, places or scores. */
export async function podiumTarget(): Promise<Target> {
  const files = [await recorded({}), await recorded(CROWDED)].map((played) =>
    fileOf(verifyChains(played.match.charter, podiumOf(played).chains!)),
  );
  return (dice) => {
    const [file, donor] = [dice.pick(files), dice.pick(files)];
    const place = dice.whole(0, file.chains.length - 1);
    const { id, pages } = file.chains[place];
    const [page] = dice.pick(donor.chains).pages;
    const withPages = (others: string[]): object => ({
      chains: file.chains.with(place, { id, pages: others }),
    });
    const change = dice.pick<() => object>([
      () => withPages([damaged(dice, wire.Packet, pages[0], page)]),
      () => withPages([damaged(dice, wire.Packet, pages[0], page)]),
      () => withPages(dice.pick([[], [page], [...pages, page]])),
      () => ({ charter: damaged(dice, wire.CharterExcerpt, file.charter, page) }),
      () => ({ podium: mutateFields(dice, file.podium, NO_BYTES) }),
      () => ({ podium: file.podium.toReversed(), chains: file.chains.toReversed() }),
      () => misstated(dice, file, page),
    ])();
    return outcomeOf(() => verifyPodium({ ...file, ...change }), file);
  };
}

/** Damages the bundled scenarios. Each must load, or be refused with a place and a cause. */
export function scenarioTarget(): Target {
  const corpus = [...bundledFiles().values()].map((file) => ({
    file,
    text: readFileSync(file, 'utf8').replace(/[#;].*/g, ''),
  }));
  return (dice) => {
    const { file, text } = dice.pick(corpus);
    try {
      parseScenario(mutateText(dice, text, dice.pick(corpus).text), file);
      return 'loaded';
    } catch (error) {
      if (error instanceof InputError && error.place.line !== undefined) return 'refused';
      throw error;
    }
  };
}
