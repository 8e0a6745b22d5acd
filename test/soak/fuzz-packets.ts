import { openJs } from '../../backends/js/js.js';
import { HONEST_PLAYER, ModuleMover } from '../../games/module/mover.js';
import { isRace } from '../../games/open.js';
import { RaceMover } from '../../games/race/mover.js';
import { PilotedFlight } from '../../games/race/physics/flight.js';
import { packageFile } from '../../io/package-file.js';
import { honestAuthor } from '../../peer/author.js';
import type { Effect, Event, Machine } from '../../peer/machine.js';
import type { Mover, MoverContext } from '../../peer/mover.js';
import { Peer } from '../../peer/peer.js';
import { encodePacket } from '../../protocol/codec.js';
import { NO_BYTES, type Bytes } from '../../protocol/crypto.js';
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
import { parseScenario } from '../../sim/scenario/load.js';
import { type Played } from '../../sim/score/played.js';
import type { Dice } from './dice.js';
import { mutateBytes, mutateFields } from './mutate.js';

/** Tries one input, and says how far it got. Throws if the input did harm. */
export type Target = (dice: Dice) => string;

/** A peer is replaced after this many inputs, before it has convicted all there is to convict. */
const INPUTS_PER_PEER = 25;

/** Its segments declare pushes, and cite each other. */
export const CROWDED = {
  physics: { bounds: [50, 50, 50], collisions: true, contact_lag: 1, wells: [{ radius: 5 }] },
  ships: { radius: 10 },
};

export const PADDED_HOPPER = packageFile('test', 'games', 'module', 'padded-hopper.mjs');

export function inModule(module: string): object {
  return { duration: 1.5, game: { module, epoch: 0.25, tick_rate: 60 } };
}

/** A short match, and every packet that was sent in it. */
export async function recorded(keys: object): Promise<Played<Participant> & { packets: Bytes[] }> {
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
    backends: [openJs()],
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

  const chainOf = (author: number): wire.Envelope[] =>
    Array.from({ length: match.finalEpochOf(author) + 1 }, (_, epoch) =>
      envelopes.find((one) => header(one).author === author && header(one).epoch === epoch)!,
    );
  // Any peer may be asked for its chain, though in a match so short few are.
  const chains = match.everyone.map((author) =>
    chainOf(author).map((one) => ({ ...one, refereeing: NO_BYTES })),
  );
  const leaders = encodePacket({
    leaders: { headers: chains.map((chain) => chain.at(-1)!.header!), all: true },
  });
  packets.push(leaders);
  for (const chain of chains) {
    packets.push(encodePacket({ page: { envelopes: chain } }));
  }

  const snapshots = packets.flatMap((bytes) => wire.Packet.decode(bytes).snapshot?.state ?? []);
  const someSnapshot = (dice: Dice): Bytes => dice.pick([NO_BYTES, ...snapshots]);
  const offences = Object.values(wire.Offence).filter((offence) => typeof offence === 'string');
  const forge = (dice: Dice, donor: Bytes): Bytes => {
    const envelope = dice.pick(attackers);
    const author = dice.chance(0.2) ? dice.whole(0, match.peers - 1) : attacker.index;
    let { segment, refereeing } = envelope;
    if (dice.chance(0.4))
      segment = wire.Segment.encode(mutateFields(dice, wire.Segment.decode(segment), donor));
    else if (dice.chance(0.2)) refereeing = mutateBytes(dice, refereeing, donor);
    else
      refereeing = wire.Refereeing.encode(
        mutateFields(dice, wire.Refereeing.decode(refereeing), donor),
      );
    const claimed = dice.chance(0.3)
      ? mutateFields(dice, header(envelope), donor)
      : header(envelope);
    const slot = { ...claimed, author, urgent: dice.chance(0.1) };
    const sealed = sealEnvelope(match, attacker.signer, slot, { segment, refereeing });
    const page = chains[attacker.index].map((one, epoch) =>
      epoch === slot.epoch ? { ...sealed, refereeing: NO_BYTES } : one,
    );
    const forms = [
      { votes: sealed },
      { page: { envelopes: page } },
      { leaders: { headers: [sealed.header!], all: dice.chance(0.5) } },
      {
        proof: {
          offence: dice.pick(offences),
          exhibits: [sealed, dice.pick(envelopes)],
          updates: [],
          snapshot: someSnapshot(dice),
        },
      },
      ...(match.sectors ? [{ testimony: sealed.header }, { visit: sealed }] : []),
    ];
    return encodePacket(dice.chance(0.6) ? dice.pick(forms) : { envelope: sealed });
  };
  const updates = packets.flatMap((bytes) => wire.Packet.decode(bytes).update ?? []);
  const forgeUpdate = (dice: Dice): wire.Signed => {
    const sighting = wire.Update.decode(dice.pick(updates).payload);
    return sealUpdate(match, attacker.signer, {
      mover: dice.pick([attacker.index, sighting.mover]),
      tick: dice.chance(0.8) ? sighting.tick : dice.whole(0, 2 * match.rules.ticks),
      state: sighting.state.map((byte, i) => (i === 0 ? byte ^ dice.whole(0, 1) : byte)),
    });
  };
  const request = (dice: Dice): Bytes => {
    const peer = (): number => dice.whole(0, match.peers);
    const epoch = (): number => dice.whole(0, match.schedule.lastEpoch + 1);
    const slot = (): wire.Slot => ({ author: peer(), epoch: epoch(), header: NO_BYTES });
    const some = <T>(make: () => T): T[] => dice.times(0, 3, make);
    return encodePacket(
      dice.pick([
        {
          fetch: {
            envelopes: some(slot),
            votes: some(slot),
            pages: some(slot),
            snapshots: some(slot),
            proofs: some(peer),
          },
        },
        { notice: { convicted: some(peer) } },
        { hole: slot() },
      ]),
    );
  };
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
            snapshot: someSnapshot(dice),
          },
        }),
      () => forge(dice, donor),
      () => forge(dice, donor),
      () => request(dice),
      () => encodePacket({ page: { envelopes: dice.pick(chains) } }),
      () => encodePacket({ update: forgeUpdate(dice) }),
    ])();
  };

  const moverFor = (context: MoverContext): Mover => {
    const self = victim.index;
    if (!isRace(match))
      return new ModuleMover(match, self, { ...HONEST_PLAYER, input: () => NO_BYTES }, context);
    const flight = new PilotedFlight(match.game.course(self), match.game.limitsOf(self));
    return new RaceMover(match, self, flight, context);
  };
  let peer: Peer;
  let inputs = 0;
  let waiting: Extract<Effect, { type: 'timer' }>[] = [];
  let nowMs = 0;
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
      if (effect.type === 'note' && effect.note.what === 'podium') outcome = 'placed';
      // An early packet, or news that is gathered, waits for a timer.
      if (effect.type === 'timer') waiting.push(effect);
      if (effect.type !== 'check') continue;
      const { request } = effect;
      const votes = request.segments.map(({ movement }) => movement.judge());
      if (feed({ type: 'checked', request, votes }) === 'placed') outcome = 'placed';
    }
    return outcome;
  };
  const deliver = (dice: Dice, bytes: Bytes): string =>
    feed({
      type: 'packet',
      from: dice.whole(1, match.peers - 1),
      bytes,
      gossip: dice.chance(match.sectors ? 0.1 : 0.25),
    });

  return (dice) => {
    if (inputs++ % INPUTS_PER_PEER === 0) {
      peer = new Peer({
        match,
        identity: victim,
        moverFor,
        author: honestAuthor(match, victim),
        cadence: cadenceOf(participants.scenario),
        podium: match.peers,
      });
      nowMs = dice.between(0.3, 1) * match.schedule.endMs(match.schedule.lastEpoch);
      waiting = [];
      // It reads a page only of a chain that it has been told of.
      if (dice.chance(0.5)) deliver(dice, leaders);
    }
    deliver(dice, dice.pick(packets));
    const outcome = deliver(dice, input(dice));
    if (dice.chance(0.8)) return outcome;
    for (const { atMs, alarm } of waiting.splice(0)) {
      nowMs = Math.max(nowMs, atMs);
      feed({ type: 'timer', alarm });
    }
    feed({ type: 'timer', alarm: 'fetch' });
    return outcome;
  };
}
