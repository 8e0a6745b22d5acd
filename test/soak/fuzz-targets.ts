import { readFileSync } from 'node:fs';
import { openJs } from '../../backends/js/js.js';
import { verifyEvidence, verifyProof } from '../../embed/proof-file.js';
import { RaceMover } from '../../games/race/mover.js';
import { PilotedFlight } from '../../games/race/physics/flight.js';
import { writeShips } from '../../games/race/samples.js';
import { decodeShipUpdate } from '../../games/race/ship-update.js';
import { InputError } from '../../io/input-error.js';
import { honestAuthor } from '../../peer/author.js';
import type { Event, Machine } from '../../peer/machine.js';
import { Peer } from '../../peer/peer.js';
import { encodePacket } from '../../protocol/codec.js';
import type { Bytes } from '../../protocol/crypto.js';
import { sealEnvelope } from '../../protocol/envelope.js';
import * as wire from '../../protocol/generated/wire.js';
import { sealUpdate } from '../../protocol/update.js';
import { intercept } from '../../sim/adversaries/intercept.js';
import {
  cadenceOf,
  participantsOf,
  type Participant,
} from '../../sim/participants/participants.js';
import { play } from '../../sim/play/play.js';
import { bundledFiles, parseScenario } from '../../sim/scenario/load.js';
import { type Played } from '../../sim/score/played.js';
import type { Dice } from './dice.js';
import { mutateBytes, mutateFields, mutateText } from './mutate.js';

/** Tries one input, and says how far it got. Throws if the input did harm. */
export type Target = (dice: Dice) => string;

/** A peer is replaced after this many inputs, before it has convicted all there is to convict. */
const INPUTS_PER_PEER = 25;

/** A short match, and every packet that was sent in it. */
async function recorded(keys: object): Promise<Played<Participant> & { packets: Bytes[] }> {
  const base = {
    peers: 8,
    duration: 0.6,
    game: { epoch: 0.2, tick_rate: 20 },
    network: { transport: 'virtual', loss: 0.3, update_rate: 10 },
    referees: { sample_rate: 1 },
  };
  const { scenario } = parseScenario(JSON.stringify({ ...base, ...keys }), 'corpus');
  const packets = new Set<Bytes>();
  const tap = (machine: Machine): Machine =>
    intercept(machine, {
      rewrite(effect) {
        if (effect.type === 'publish' || effect.type === 'send') packets.add(effect.bytes);
        return [effect];
      },
    });
  const played = await play(await participantsOf(scenario), 'peers', {
    backend: openJs(),
    wrap: tap,
  });
  return { ...played, packets: [...packets] };
}

/**
 * Feeds a live peer the packets of an honest match: whole, damaged, dressed up as proofs, or damaged
 * and signed again by one member, at times in another's name. That member is the only one that it may ever convict.
 */
export async function wireTarget(keys: object = {}): Promise<Target> {
  const { match, participants, packets } = await recorded(keys);
  const [victim, attacker] = participants.roster.map(({ identity }) => identity);
  const envelopes = packets.flatMap((bytes) => wire.Packet.decode(bytes).envelope ?? []);
  const header = (envelope: wire.Envelope): wire.Header =>
    wire.Header.decode(envelope.header!.payload);
  const attackers = envelopes.filter((envelope) => header(envelope).author === attacker.index);

  const forge = (dice: Dice, donor: Bytes): Bytes => {
    const envelope = dice.pick(attackers);
    const author = dice.chance(0.2) ? dice.whole(0, match.peers) : attacker.index;
    let { segment, refereeing } = envelope;
    if (dice.chance(0.4))
      segment = wire.Segment.encode(mutateFields(dice, wire.Segment.decode(segment), donor));
    else if (dice.chance(0.2)) refereeing = mutateBytes(dice, refereeing, donor);
    else
      refereeing = wire.Refereeing.encode(
        mutateFields(dice, wire.Refereeing.decode(refereeing), donor),
      );
    const slot = { ...header(envelope), author };
    const sealed = sealEnvelope(match, attacker.signer, slot, { segment, refereeing });
    const forms = [{ votes: sealed }, { testimony: sealed.header }, { visit: sealed }];
    return encodePacket(
      match.sectors && dice.chance(0.6) ? dice.pick(forms) : { envelope: sealed },
    );
  };
  const updates = packets.flatMap((bytes) => wire.Packet.decode(bytes).update ?? []);
  const forgeUpdate = (dice: Dice): wire.Signed => {
    const sighting = decodeShipUpdate(match, dice.pick(updates).payload)!;
    return sealUpdate(match, attacker.signer, {
      mover: dice.pick([attacker.index, sighting.mover]),
      tick: dice.chance(0.8) ? sighting.tick : dice.whole(0, 2 * match.rules.ticks),
      state: writeShips([{ ...sighting.ship, px: sighting.ship.px + dice.whole(0, 1) }]),
    });
  };
  const offences = Object.values(wire.Offence).filter((offence) => typeof offence === 'string');
  const input = (dice: Dice): Bytes => {
    const [original, donor] = [dice.pick(packets), dice.pick(packets)];
    return dice.pick([
      () => mutateBytes(dice, original, donor),
      () => mutateBytes(dice, original, donor),
      () => encodePacket(mutateFields(dice, wire.Packet.decode(original), donor)),
      () =>
        encodePacket({
          proof: {
            offence: dice.pick(offences),
            exhibits: dice.times(0, 2, () => dice.pick(envelopes)),
            updates: dice.times(0, 2, () =>
              dice.chance(0.5) ? dice.pick(updates) : forgeUpdate(dice),
            ),
          },
        }),
      () => forge(dice, donor),
      () => encodePacket({ update: forgeUpdate(dice) }),
    ])();
  };

  let peer: Peer;
  let inputs = 0;
  const nowMs = match.schedule.endMs(match.schedule.lastEpoch);
  const feed = (event: Event): string => {
    let outcome = 'ignored';
    for (const effect of peer.handle(event, nowMs)) {
      if (effect.type === 'relay') outcome = 'accepted';
      if (effect.type === 'note' && effect.note.what === 'dropped') outcome = effect.note.reason;
      if (
        effect.type === 'note' &&
        effect.note.what === 'convicted' &&
        effect.note.peer !== attacker.index
      ) {
        throw new Error(`honest peer ${effect.note.peer} was convicted`);
      }
      if (effect.type !== 'check') continue;
      const { request } = effect;
      feed({
        type: 'checked',
        request,
        votes: request.segments.map(({ movement }) => movement.judge()),
      });
    }
    return outcome;
  };
  const deliver = (dice: Dice, bytes: Bytes): string =>
    feed({
      type: 'packet',
      from: dice.whole(1, match.peers - 1),
      bytes,
      gossip: dice.chance(match.sectors ? 0.1 : 0.7),
    });

  return (dice) => {
    if (inputs++ % INPUTS_PER_PEER === 0) {
      const flight = new PilotedFlight(
        match.game.course(victim.index),
        match.game.limitsOf(victim.index),
      );
      peer = new Peer({
        match,
        identity: victim,
        moverFor: (context) => new RaceMover(match, victim.index, flight, context),
        author: honestAuthor(match, victim),
        cadence: cadenceOf(participants.scenario),
      });
    }
    deliver(dice, dice.pick(packets));
    return deliver(dice, input(dice));
  };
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
  const proofs = [...observations.proofs.values()].map((packet) => {
    const verification = verifyEvidence(match.charter, packet);
    if (!verification.valid) throw new Error(verification.reason);
    return { packet, file: verification.file };
  });
  const base64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64');

  return (dice) => {
    const { packet, file } = dice.pick(proofs);
    const donor = dice.pick(proofs).packet;
    const excerpt = new Uint8Array(Buffer.from(file.charter, 'base64'));
    const change = dice.pick<() => object>([
      () => ({ proof: base64(mutateBytes(dice, packet, donor)) }),
      () => ({
        proof: base64(encodePacket(mutateFields(dice, wire.Packet.decode(packet), donor))),
      }),
      () => ({ charter: base64(mutateBytes(dice, excerpt, donor)) }),
      () => ({
        charter: base64(
          wire.CharterExcerpt.encode(
            mutateFields(dice, wire.CharterExcerpt.decode(excerpt), donor),
          ),
        ),
      }),
      () => ({
        [dice.pick(Object.keys(file))]: dice.pick([
          null,
          undefined,
          -1,
          [],
          {},
          '',
          mutateText(dice, file.proof, file.charter),
        ]),
      }),
    ])();
    const verification = verifyProof({ ...file, ...change });
    if (!verification.valid) return 'refused';
    if (JSON.stringify(verification.file) !== JSON.stringify(file))
      throw new Error('a changed proof passed');
    return 'unchanged';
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
