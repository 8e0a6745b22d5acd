// Cheats that leave the flight alone, and tamper with what is sent.
import { raceMovementIn } from '../../games/race/movement.js';
import { METRE } from '../../games/race/physics/fixed.js';
import { encodeSegment } from '../../games/race/segment.js';
import type { Effect, Machine } from '../../peer/machine.js';
import { encodePacket } from '../../protocol/codec.js';
import { shuffled, words, type Bytes } from '../../protocol/crypto.js';
import { sealEnvelope, type Envelope } from '../../protocol/envelope.js';
import type { Update } from '../../protocol/update.js';
import type { Cheater } from '../scenario/adversaries.js';
import { cueFor, isOn, type AdversaryContext } from './context.js';
import {
  envelopeIn,
  intercept,
  isOutgoing,
  later,
  type Interceptor,
  type Outgoing,
} from './intercept.js';
import { falseSectors } from './sectors.js';
import { displaced, falseUpdates, updateIn } from './updates.js';

type Entry<Name> = Cheater & { cheat: Name };

/** How many peers a spoofer, a replayer or a flooder sends to. */
const TARGETS = 3;
const FLOOD_BURSTS = 10;

/** `machine`, with the cheat around it. The same machine, if the cheat is one of movement. */
export function cheatingMachine(
  machine: Machine,
  cheater: Cheater,
  adversary: AdversaryContext,
): Machine {
  const interceptor = new Tamperer(cheater, adversary).interceptor();
  return interceptor ? intercept(machine, interceptor) : machine;
}

/** For `uncited`: it flies as though no other ship's segment had reached it. */
export function uncitedShips(
  cheater: Cheater,
  adversary: AdversaryContext,
): ((held: Envelope[], epoch: number) => Envelope[]) | undefined {
  if (cheater.cheat !== 'uncited') return undefined;
  const { schedule } = adversary.match;
  return (held, epoch) => {
    const tick = schedule.firstTick(epoch);
    if (held.length === 0 || !isOn(cheater, adversary, tick)) return held;
    adversary.record({ kind: 'mischief', what: cheater.cheat, atMs: schedule.tickMs(tick) });
    return [];
  };
}

class Tamperer {
  private readonly self: number;
  /** The other peers, the honest ones first. */
  private readonly others: number[];

  constructor(
    private readonly cheater: Cheater,
    private readonly adversary: AdversaryContext,
  ) {
    this.self = adversary.identity.index;
    this.others = shuffled(adversary.match.peers, () => adversary.random())
      .filter((peer) => peer !== this.self)
      .sort((a, b) => Number(adversary.colluders.has(a)) - Number(adversary.colluders.has(b)));
  }

  interceptor(): Interceptor | undefined {
    const { cheater } = this;
    switch (cheater.cheat) {
      case 'equivocate':
        return this.onCue((envelope, effect) => this.equivocate(envelope, effect));
      case 'undo':
        return this.undo();
      case 'false-update':
        return falseUpdates(cheater, this.adversary);
      case 'false-sector':
        return falseSectors(cheater, this.adversary);
      case 'suppress':
        return this.suppress(cheater);
      case 'delay':
        return this.whileOn((effect, nowMs) => [
          later(nowMs + 1000 * cheater.delay, () => [effect]),
        ]);
      case 'blind-opponent':
        return this.blind(cheater);
      case 'spoof':
        return this.spoof();
      case 'replay-message':
        return this.replay();
      case 'flood':
        return this.onCue((envelope, effect, nowMs) => [
          effect,
          ...this.flood(cheater, envelope, nowMs),
        ]);
      default:
        return undefined;
    }
  }

  /** The true segment for its public referees and any keepers, and another for everyone else. */
  private equivocate(envelope: Envelope, effect: Outgoing): Effect[] {
    const { election, sectors } = this.adversary.match;
    const audience = this.audienceOf(effect);
    const keepers = sectors?.keepersOf(this.self) ?? [];
    const seats = [...new Set([...keepers, ...election.publicSeats(this.self, envelope.epoch)])];
    // Where it has no other audience, someone must still get the other one.
    if (seats.length === audience.length) seats.splice(sectors ? 0 : -1, 1);
    const twin = this.twin(envelope);
    this.record('cheat', envelope);
    return audience.map((to) => ({
      type: 'send',
      to,
      bytes: seats.includes(to) ? effect.bytes : twin,
    }));
  }

  private undo(): Interceptor {
    const past: Envelope[] = [];
    const undoing = this.onCue((envelope, effect) => {
      const [before] = past;
      if (!before) return [effect];
      this.record('cheat', envelope);
      return [effect, { ...effect, bytes: this.twin(before) }];
    });
    return {
      rewrite: (effect, nowMs, cause) => {
        const effects = undoing.rewrite(effect, nowMs, cause);
        const own = effect.type === 'publish' ? this.ownIn(effect) : undefined;
        if (own) past[0] = own;
        return effects;
      },
    };
  }

  private suppress({ start, every, duration }: Entry<'suppress'>): Interceptor {
    return this.whileOn((effect, nowMs) => {
      const intoCycle = (nowMs / 1000 - start) % (every === 'once' ? Infinity : every);
      return intoCycle < duration ? [] : [effect];
    });
  }

  private blind({ victims }: Entry<'blind-opponent'>): Interceptor {
    const blinded = new Set(this.others.slice(0, Math.ceil(victims * this.others.length)));
    return this.whileOn((effect) =>
      this.audienceOf(effect)
        .filter((to) => !blinded.has(to))
        .map((to) => ({ type: 'send', to, bytes: effect.bytes })),
    );
  }

  /** With each envelope, a segment in another's name, and an update if the match has them. */
  private spoof(): Interceptor {
    const [victim] = this.others;
    let update: Update | undefined;
    const spoofing = this.onCue((envelope, effect) => [
      effect,
      ...this.pester(envelope, this.twin(envelope, victim)),
      ...(update ? this.toTargets(displaced(this.adversary, update, 1, victim)) : []),
    ]);
    return {
      rewrite: (effect, nowMs, cause) => {
        update = updateIn(this.adversary, effect) ?? update;
        return spoofing.rewrite(effect, nowMs, cause);
      },
    };
  }

  private replay(): Interceptor {
    let [older, newer]: (Envelope | undefined)[] = [];
    return {
      hear: (event) => {
        const heard = envelopeIn(this.adversary, event);
        if (heard && heard.author !== this.self && heard.epoch > (newer?.epoch ?? -1))
          [older, newer] = [newer, heard];
      },
      ...this.onCue((envelope, effect) => [
        effect,
        ...(older ? this.pester(envelope, older.packet) : []),
      ]),
    };
  }

  /** In turn: junk as gossip, junk sent directly, and its own envelope over again. */
  private flood({ rate }: Entry<'flood'>, envelope: Envelope, nowMs: number): Effect[] {
    const { epochMs } = this.adversary.match.schedule;
    const repeat = envelope.packet;
    const packet = (i: number): Effect => {
      const junk = words(...Array.from({ length: 16 }, () => this.adversary.random() * 2 ** 32));
      const to = this.others[Math.floor(i / 3) % Math.min(TARGETS, this.others.length)];
      return i % 3 === 0
        ? { type: 'publish', bytes: junk }
        : { type: 'send', to, bytes: i % 3 === 1 ? junk : repeat };
    };
    this.record('mischief', envelope);
    const burst = (): Effect[] =>
      Array.from({ length: Math.ceil((rate * epochMs) / 1000 / FLOOD_BURSTS) }, (_, i) =>
        packet(i),
      );
    return Array.from({ length: FLOOD_BURSTS }, (_, i) =>
      later(nowMs + (i * epochMs) / FLOOD_BURSTS, burst),
    );
  }

  private pester(occasion: Envelope, bytes: Bytes): Effect[] {
    this.record('mischief', occasion);
    return this.toTargets(bytes);
  }

  private toTargets(bytes: Bytes): Effect[] {
    return this.others.slice(0, TARGETS).map((to) => ({ type: 'send', to, bytes }));
  }

  /** The same envelope, but ending a metre away, and signed with this peer's key whoever it names. */
  private twin(envelope: Envelope, author = this.self): Bytes {
    const segment = envelope.segment!;
    const { previous, cited } = segment;
    const movement = raceMovementIn(segment);
    const samples = movement.ships();
    samples.at(-1)!.px += METRE;
    const sections = {
      ...envelope.excerpt('refereeing'),
      segment: encodeSegment(previous, samples, movement.samples.lead, cited),
    };
    return encodePacket({
      envelope: sealEnvelope(
        this.adversary.match,
        this.adversary.identity.signer,
        { author, epoch: envelope.epoch },
        sections,
      ),
    });
  }

  /** Acts as the peer publishes a segment in which the cheat's cue falls. */
  private onCue(
    act: (envelope: Envelope, effect: Outgoing, nowMs: number) => Effect[],
  ): Interceptor {
    const cue = cueFor(this.cheater, this.adversary);
    return {
      rewrite: (effect, nowMs) => {
        const envelope = effect.type === 'publish' ? this.ownIn(effect) : undefined;
        if (!envelope?.segment || !isOutgoing(effect)) return [effect];
        const { baseTick, batch } = raceMovementIn(envelope.segment);
        let cued = false;
        for (let i = batch.lead; i < batch.length; i++) cued = cue(baseTick + i) || cued;
        return cued ? act(envelope, effect, nowMs) : [effect];
      },
    };
  }

  /** Acts on the peer's own updates and envelopes, published or fetched, for as long as the cheat is on. */
  private whileOn(act: (effect: Outgoing, nowMs: number) => Effect[]): Interceptor {
    const { tickRate, ticks } = this.adversary.match.rules;
    return {
      rewrite: (effect, nowMs) => {
        if (!isOutgoing(effect)) return [effect];
        const envelope = this.ownIn(effect);
        const tick = Math.floor((nowMs * tickRate) / 1000);
        if (
          !(envelope ?? updateIn(this.adversary, effect)) ||
          tick > ticks ||
          !isOn(this.cheater, this.adversary, tick)
        )
          return [effect];
        const effects = act(effect, nowMs);
        if (envelope && effect.type === 'publish' && effects[0] !== effect)
          this.record('mischief', envelope);
        return effects;
      },
    };
  }

  private audienceOf(effect: Outgoing): readonly number[] {
    return effect.type === 'send' ? [effect.to] : (effect.to ?? this.others);
  }

  private ownIn(effect: Outgoing): Envelope | undefined {
    const envelope = envelopeIn(this.adversary, effect);
    return envelope?.author === this.self ? envelope : undefined;
  }

  private record(kind: 'cheat' | 'mischief', { epoch }: Envelope): void {
    this.adversary.record({
      kind,
      what: this.cheater.cheat,
      atMs: this.adversary.match.schedule.endMs(epoch),
    });
  }
}
