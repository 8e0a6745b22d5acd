import type { Effect } from '../../peer/machine.js';
import { encodePacket } from '../../protocol/codec.js';
import { shuffled, type Bytes } from '../../protocol/crypto.js';
import { sealEnvelope, type Envelope } from '../../protocol/envelope.js';
import { cueFor, isOn, type AdversaryContext, type CheatTiming } from './context.js';
import { displacedClaim } from './displace.js';
import { envelopeIn, isOutgoing, type Interceptor, type Outgoing } from './intercept.js';
import { updateIn } from './updates.js';

/** How many peers a spoofer, a replayer or a flooder sends to. */
export const TARGETS = 3;

/** The tools that cheats on messages are written with. */
export class Tamperer {
  readonly self: number;
  /** All others who ever play, the honest ones first. */
  readonly members: number[];

  constructor(
    readonly cheater: CheatTiming,
    readonly adversary: AdversaryContext,
  ) {
    this.self = adversary.identity.index;
    this.members = shuffled(adversary.match.peers, () => adversary.random())
      .filter((peer) => peer !== this.self)
      .sort((a, b) => Number(adversary.colluders.has(a)) - Number(adversary.colluders.has(b)));
  }

  /** Those of them that are online. */
  get others(): readonly number[] {
    return this.adversary.online(this.members);
  }

  /** Sends `bytes` to the targets, and records that against the epoch of `occasion`. */
  sendMischief(occasion: Envelope, bytes: Bytes): Effect[] {
    this.record('mischief', occasion);
    return this.toTargets(bytes);
  }

  toTargets(bytes: Bytes): Effect[] {
    return this.others.slice(0, TARGETS).map((to) => ({ type: 'send', to, bytes }));
  }

  /** The same envelope, but ending a metre away, and signed with this peer's key whoever it names. */
  forged(envelope: Envelope, author = this.self): Bytes {
    return encodePacket({ envelope: this.displaced(envelope, 1, author) });
  }

  /** The same envelope, signed again with a claim to end `metres` away. */
  displaced(
    envelope: Envelope,
    metres: number,
    author = this.self,
  ): ReturnType<typeof sealEnvelope> {
    const { match, identity } = this.adversary;
    const fields = { ...envelope.fields, ...displacedClaim(envelope.fields, metres), author };
    return sealEnvelope(match, identity.signer, fields, envelope.excerpt('segment', 'refereeing'));
  }

  /**
   * Acts as the peer publishes a segment in which the cheat's cue falls. With sectors it does so in two
   * packets, of which the last goes to its keepers. Unless `everyPacket`, only that one is acted on.
   */
  onCue(
    act: (envelope: Envelope, effect: Outgoing, nowMs: number) => Effect[],
    everyPacket = false,
  ): Interceptor {
    const cue = cueFor(this.cheater, this.adversary);
    const { schedule } = this.adversary.match;
    let last = { epoch: -1, cued: false };
    return {
      rewrite: (effect, nowMs) => {
        const envelope = effect.type === 'publish' ? this.ownIn(effect) : undefined;
        if (!envelope?.segment || !isOutgoing(effect)) return [effect];
        const { epoch, segment } = envelope;
        if (epoch !== last.epoch) {
          const ticks = Array.from(
            { length: segment.movement.ticks },
            (_, i) => schedule.firstTick(epoch) + i,
          );
          last = { epoch, cued: ticks.filter(cue).length > 0 };
        }
        const acts = last.cued && (everyPacket || this.isLastPacket(effect));
        return acts ? act(envelope, effect, nowMs) : [effect];
      },
    };
  }

  /** Undefined without sectors. */
  get keepers(): number[] | undefined {
    const { match, serves } = this.adversary;
    return match.sectors?.keepersOf(this.self, serves);
  }

  isLastPacket(effect: Outgoing): boolean {
    const { keepers } = this;
    if (!keepers || effect.type === 'send') return true;
    return effect.to?.some((peer) => keepers.includes(peer)) ?? true;
  }

  /** Acts on the peer's own updates and envelopes, published or fetched, for as long as the cheat is on. */
  whileOn(act: (effect: Outgoing, nowMs: number) => Effect[]): Interceptor {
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
        if (
          envelope &&
          effect.type === 'publish' &&
          effects[0] !== effect &&
          this.isLastPacket(effect)
        )
          this.record('mischief', envelope);
        return effects;
      },
    };
  }

  audienceOf(effect: Outgoing): readonly number[] {
    return effect.type === 'send' ? [effect.to] : (effect.to ?? this.others);
  }

  ownIn(effect: Outgoing): Envelope | undefined {
    const envelope = envelopeIn(this.adversary, effect);
    return envelope?.author === this.self ? envelope : undefined;
  }

  record(kind: 'cheat' | 'mischief', { epoch }: Envelope): void {
    this.adversary.record({
      kind,
      what: this.cheater.cheat,
      atMs: this.adversary.match.schedule.endMs(epoch),
    });
  }
}
