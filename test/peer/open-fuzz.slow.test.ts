import { expect, it } from 'vitest';
import { verifyEvidence } from '../../embed/proof-file.js';
import { encodePacket } from '../../protocol/codec.js';
import { keyOf } from '../../protocol/crypto.js';
import { sealEnvelope } from '../../protocol/envelope.js';
import * as wire from '../../protocol/generated/wire.js';
import { sealMotion } from '../../protocol/motion.js';
import { Dice } from '../soak/dice.js';
import { mutateBytes, mutateFields } from '../soak/mutate.js';
import { openTable } from './open-rig.js';

const [ADMITTER, VICTIM, ACCOMPLICE] = [0, 1, 5];
const OFFENCES = Object.values(wire.Offence).filter((offence) => typeof offence === 'string');

it('an admitter and a newcomer that sign anything get nobody else convicted, and break nothing', async () => {
  const table = await openTable({ nodes: 7, updateRate: 5 });
  const { nodes, admission, identityOf, newMatch, charter } = table;
  await table.play([
    // It signs nothing here, so it can start afresh for each batch of inputs.
    [0, VICTIM, 'vanish'],
    [0.2, 4, 'join'],
    [1.2, 5, 'join'],
    [3.5, 3, 'leave'],
    [6.5, 0, 'end'],
  ]);
  const packets = [...table.packets];
  const decoded = packets.map((bytes) => wire.Packet.decode(bytes));
  const envelopes = decoded.flatMap(({ envelope }) => envelope ?? []);
  const updates = decoded.flatMap(({ update }) => update ?? []);
  const real = [4, 5].map((place) => nodes[0].referee.match.member(place).signed);
  const guilty = [ADMITTER, ACCOMPLICE].map((node) => keyOf(identityOf(node).signer.publicKey));
  const dice = new Dice(1, 'open');
  const someAdmission = () =>
    dice.chance(0.5)
      ? dice.pick(real)
      : admission(
          dice.pick([4, 5, 5, 6, 2]),
          dice.whole(3, 7),
          dice.pick([0, 2, 3, 5, 2 ** 32 - 1]),
        );

  /** Any honest envelope, changed or not, under a place and an admission of the accomplice's. */
  const forged = () => {
    const place = dice.whole(4, 6);
    const signed = dice.chance(0.5) ? real[1] : admission(ACCOMPLICE, place, dice.whole(0, 5));
    const { index, firstEpoch } = wire.Admission.decode(signed.payload);
    const { header, segment, refereeing } = dice.pick(envelopes);
    const donor = dice.pick(packets);
    const changed = (type, bytes) =>
      dice.chance(0.3) ? type.encode(mutateFields(dice, type.decode(bytes), donor)) : bytes;
    const fields = wire.Header.decode(changed(wire.Header, header.payload));
    const envelope = sealEnvelope(
      newMatch([signed]),
      identityOf(ACCOMPLICE).signer,
      { ...fields, author: index, firstEpoch, retired: dice.chance(0.2) },
      { segment: changed(wire.Segment, segment), refereeing: changed(wire.Refereeing, refereeing) },
    );
    return { envelope, signed };
  };
  const motion = () =>
    sealMotion(newMatch(), identityOf(ADMITTER).signer, { member: 0, epoch: dice.whole(0, 9) })
      .signed;
  const slot = () => ({ author: dice.whole(0, 8), epoch: dice.whole(0, 12) });
  const inputs = [
    () => mutateBytes(dice, dice.pick(packets), dice.pick(packets)),
    () =>
      encodePacket(mutateFields(dice, wire.Packet.decode(dice.pick(packets)), dice.pick(packets))),
    () => encodePacket({ roster: { admissions: dice.times(1, 3, someAdmission) } }),
    () => encodePacket({ [dice.pick(['envelope', 'votes'])]: forged().envelope }),
    () => encodePacket({ leaders: { headers: [forged().envelope.header] } }),
    () =>
      encodePacket(
        dice.chance(0.2) ? { roster: { motions: [motion()] } } : { notice: { convicted: [9] } },
      ),
    () =>
      encodePacket({
        fetch: {
          envelopes: [slot()],
          pages: [slot()],
          proofs: [9],
          admissions: [dice.whole(0, 8)],
        },
      }),
    () => {
      const { envelope, signed } = forged();
      const exhibit = () => (dice.chance(0.4) ? envelope : dice.pick(envelopes));
      const proof = {
        offence: dice.pick(OFFENCES),
        exhibits: dice.times(1, 2, exhibit),
        updates: dice.chance(0.2) ? [dice.pick(updates)] : [],
        admissions: dice.times(1, 2, () => (dice.chance(0.5) ? signed : someAdmission())),
      };
      return encodePacket({ proof });
    },
  ];

  const victim = nodes[VICTIM];
  const convicted = [];
  for (let life = 0; life < 150; life++) {
    Object.assign(victim, { stored: new Map(), notes: [] });
    let nowMs = dice.between(2000, 9000);
    const timers = [];
    const carryOut = (effects) => {
      for (const effect of effects) {
        if (effect.type === 'timer') timers.push(effect);
        if (effect.type !== 'check') continue;
        const votes = effect.request.segments.map(({ movement }) => movement.judge());
        carryOut(victim.tell({ type: 'checked', request: effect.request, votes }, nowMs));
      }
    };
    const deliver = (bytes) =>
      carryOut(
        victim.tell(
          { type: 'packet', from: dice.pick([0, 2, 3]), bytes: bytes.slice(), gossip: false },
          nowMs,
        ),
      );
    carryOut(victim.boot(0));
    if (dice.chance(0.6)) deliver(encodePacket({ roster: { admissions: real } }));
    for (let i = 0; i < 40; i++) {
      deliver(dice.pick(packets));
      deliver(dice.pick(inputs)());
      if (dice.chance(0.9)) continue;
      nowMs += 500;
      for (const timer of timers.splice(0))
        if (timer.atMs > nowMs) timers.push(timer);
        else carryOut(victim.tell({ type: 'timer', alarm: timer.alarm.inner }, nowMs));
    }
    for (const { peer, proof } of victim.said('convicted')) {
      expect(guilty).toContain(keyOf(victim.referee.match.member(peer).publicKey));
      convicted.push(verifyEvidence(charter, proof).file.offence);
    }
  }
  expect(new Set(convicted).size).toBeGreaterThan(2);
});
