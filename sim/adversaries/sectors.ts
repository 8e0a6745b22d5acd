import { raceMovementIn } from '../../games/race/movement.js';
import { METRE } from '../../games/race/physics/fixed.js';
import { positionOf } from '../../games/race/physics/ship.js';
import { encodeSegment } from '../../games/race/segment.js';
import { encodePacket } from '../../protocol/codec.js';
import { sealEnvelope, type Envelope } from '../../protocol/envelope.js';
import { openPacket } from '../../protocol/packet.js';
import { isOn, type AdversaryContext, type CheatTiming } from './context.js';
import { envelopeIn, type Interceptor } from './intercept.js';

/** Flies honestly, but signs a header for the stewards that puts it `distance` from where it is. */
export function falseSectors(
  cheater: CheatTiming & { distance: number },
  adversary: AdversaryContext,
): Interceptor {
  const { match, identity } = adversary;
  const sectors = match.sectors!;
  let last: Envelope | undefined;
  return {
    rewrite(effect) {
      if (effect.type !== 'publish') return [effect];
      last = envelopeIn(adversary, effect) ?? last;
      const segment = last?.segment;
      if (!last || !segment || openPacket(match, effect.bytes)?.type !== 'visit') return [effect];
      const movement = raceMovementIn(segment);
      const { length, lead } = movement.samples;
      if (!isOn(cheater, adversary, movement.baseTick + length - 1)) return [effect];

      const samples = movement.ships();
      const end = samples[length - 1];
      end.px += (end.px > 0 ? -1 : 1) * Math.round(cheater.distance * METRE);
      const { header } = sealEnvelope(match, identity.signer, last, {
        ...last.excerpt('refereeing'),
        segment: encodeSegment(segment.previous, samples, lead, segment.cited),
      });
      adversary.record({
        kind: 'cheat',
        what: cheater.cheat,
        atMs: match.schedule.endMs(last.epoch),
      });
      const stewards = sectors.around(positionOf(end)).flatMap((one) => sectors.stewardsOf(one));
      const to = [...new Set([...effect.to!, ...stewards])].filter(
        (peer) => peer !== identity.index,
      );
      return [{ type: 'publish', bytes: encodePacket({ visit: { header } }), to }];
    },
  };
}
