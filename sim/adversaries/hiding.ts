// How a cheater keeps the evidence against it to itself.
import type { Effect } from '../../peer/machine.js';
import { encodePacket } from '../../protocol/codec.js';
import type { Envelope } from '../../protocol/envelope.js';
import { openPacket } from '../../protocol/packet.js';
import { isViolation } from '../../protocol/vote.js';
import { accusedIn } from '../../referee/proof.js';
import type { AdversaryContext } from './context.js';
import { isOutgoing, packetIn, type Interceptor, type Outgoing } from './intercept.js';
import type { Tamperer } from './tamperer.js';

/** The honest peer within a cheater would replay its own chain for the podium, and convict itself. */
export function neverSelfAccusing(adversary: AdversaryContext): Interceptor {
  const self = adversary.identity.index;
  return {
    rewrite(effect, _nowMs, cause) {
      if (effect.type === 'check')
        return effect.request.segments[0]?.envelope.author === self ? [] : [effect];
      const packet = packetIn(adversary, effect, cause);
      return packet?.type === 'proof' && accusedIn(packet.proof) === self ? [] : [effect];
    },
  };
}

/** Lets no segment out that holds the cheat. With `refereed`, it still votes, and still claims its score. */
export function hiding(tamperer: Tamperer, refereed: boolean): Interceptor {
  const { adversary, self } = tamperer;
  const { match, cheatedIn } = adversary;
  const judged = new Map<number, boolean>();
  let withheldEpoch = -1;

  /** A kernel that looks back can find a cheat in the segment after it, too. */
  function holdsCheat({ author, epoch, segment }: Envelope): boolean {
    if (author !== self) return false;
    if (cheatedIn.has(epoch)) return true;
    if (!segment || !cheatedIn.has(epoch - 1)) return false;
    if (!judged.has(epoch)) judged.set(epoch, isViolation(segment.movement.judge()));
    return judged.get(epoch)!;
  }

  function withoutSegment(effect: Outgoing, envelope: Envelope): Effect[] {
    const to = tamperer.audienceOf(effect);
    const packets = envelope.has('refereeing') ? [envelope.votes] : [];
    if (effect.type === 'publish' && envelope.epoch === match.finalEpochOf(self))
      packets.push(encodePacket({ leaders: { headers: [envelope.header], all: false } }));
    return packets.map((bytes) => ({ type: 'publish', bytes, to }));
  }

  return {
    rewrite(effect) {
      if (!isOutgoing(effect)) return [effect];
      const packet = openPacket(match, effect.bytes);
      if (packet?.type === 'page') return packet.envelopes.some(holdsCheat) ? [] : [effect];
      if (packet?.type !== 'envelope' || !holdsCheat(packet.envelope)) return [effect];
      const { envelope } = packet;
      if (envelope.epoch > withheldEpoch) tamperer.record('mischief', envelope);
      withheldEpoch = Math.max(withheldEpoch, envelope.epoch);
      return refereed ? withoutSegment(effect, envelope) : [];
    },
  };
}
