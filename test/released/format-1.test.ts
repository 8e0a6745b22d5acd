// The frozen reader of the proofs of release 0.1.0, on everything that the release stored.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Charter, Offence, Packet } from '../../embed/format-1/generated/messages.js';
import { verifyFormat1 } from '../../embed/format-1/verify.js';
import { loadKernel } from '../../games/plug-ins/load.js';
import { MissingPlugInError } from '../../games/race/kernel-schedule.js';
import { peerIdOf } from '../../net/crypto.js';
import { Dice } from '../soak/dice.js';
import { mutateBytes, mutateFields } from '../soak/mutate.js';

const ROOT = 'test/released';
const plugIns = [await loadKernel(join(ROOT, '257012e/speed-limit.js'))];
const bytesOf = (base64) => new Uint8Array(Buffer.from(base64, 'base64'));
const same = (a, b) => Buffer.compare(a, b) === 0;

const proofs = readdirSync(ROOT, { recursive: true, encoding: 'utf8' })
  .map((name) => name.replaceAll('\\', '/'))
  .filter((name) => /\/(proofs|staged)\/.*\.json$/.test(name))
  .sort()
  .map((name) => ({ name, file: JSON.parse(readFileSync(join(ROOT, name), 'utf8')) }))
  .filter(({ file }) => file.format === 1)
  .map((one) => ({ ...one, charter: bytesOf(one.file.charter), packet: bytesOf(one.file.proof) }));
const named = (name) => proofs.find((one) => one.name === `257012e/${name}.json`);

it('has proofs of every charter and offence to read', () => {
  const versions = proofs.map(({ charter }) => Charter.decode(charter).version);
  expect(new Set(versions)).toEqual(new Set([1, 2, 3, 4, 5, 6]));
  expect(new Set(proofs.map(({ file }) => file.offence)).size).toBe(6);
});

describe.each(proofs)('$name', ({ name, file, charter, packet }) => {
  it('gives the verdict that the release wrote', () => {
    const { valid, peer, publicKey, matchId, charge } = verifyFormat1(charter, packet, plugIns);
    expect(valid).toBe(true);
    const match = Buffer.from(matchId).toString('hex');
    const { offence, tick, detail } = charge;
    expect(file).toMatchObject({ peer, convicts: peerIdOf(publicKey), match, offence, tick });
    expect(detail).toMatch(new RegExp(`^(At [\\d.]+ s peer|Peer) ${peer}\\b.*\\.$`));
  });

  it('convicts nobody once it is changed', () => {
    const dice = new Dice(1, name);
    const mutated = (type, bytes) =>
      dice.chance(0.5)
        ? mutateBytes(dice, bytes, dice.pick(proofs).packet)
        : type.encode(mutateFields(dice, type.decode(bytes), dice.pick(proofs).packet));
    for (let i = 0; i < 20; i++) {
      const [otherCharter, otherPacket] = [mutated(Charter, charter), mutated(Packet, packet)];
      expect(verifyFormat1(otherCharter, packet, plugIns).valid).toBe(same(otherCharter, charter));
      expect(verifyFormat1(charter, otherPacket, plugIns).valid).toBe(same(otherPacket, packet));
    }
  });
});

describe.each(['plain', 'flights', 'surroundings', 'sectors', 'near-seats', 'plug-in'])(
  'a signed segment of %s',
  (run) => {
    const { charter, packet } = named(`staged/${run}/broken-chain`);
    const accuse = (offence, ...exhibits) =>
      verifyFormat1(charter, Packet.encode({ proof: { offence, exhibits } }), plugIns).reason;

    it('is no proof if it is legal', () => {
      const [, legal] = Packet.decode(packet).proof.exhibits;
      expect(accuse(Offence.BAD_SEGMENT, legal)).toBe('the segment keeps the rules');
      expect(accuse(Offence.EQUIVOCATION, legal, legal)).toBe('the headers are the same');
    });

    it('is no false start if it starts at its spawn', () => {
      const teleport = named(`${run}/proofs/peer-3`);
      const { exhibits } = Packet.decode(teleport.packet).proof;
      const accusation = Packet.encode({ proof: { offence: Offence.BROKEN_CHAIN, exhibits } });
      expect(verifyFormat1(teleport.charter, accusation, plugIns).reason).toBe(
        'the chain is whole',
      );
    });
  },
);

it('gives no verdict without a plug-in that the check takes', () => {
  const { charter, packet } = named('staged/plug-in/acquittal');
  expect(() => verifyFormat1(charter, packet, [])).toThrow(MissingPlugInError);
});
