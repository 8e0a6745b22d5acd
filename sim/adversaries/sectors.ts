import { raceMovementIn } from '../../games/race/movement.js';
import { METRE } from '../../games/race/physics/fixed.js';
import { positionOf } from '../../games/race/physics/ship.js';
import { encodePacket } from '../../protocol/codec.js';
import { type Envelope } from '../../protocol/envelope.js';
import { openPacket } from '../../protocol/packet.js';
import { isOn } from './context.js';
import { envelopeIn, type Interceptor } from './intercept.js';
import type { Tamperer } from './tamperer.js';

/** Flies honestly, but signs a header for the stewards that puts it `distance` from where it is. */
export function falseSectors(tamperer: Tamperer, { distance }: { distance: number }): Interceptor {
  const { cheater, adversary } = tamperer;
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
      const { length } = movement.samples;
      if (!isOn(cheater, adversary, movement.baseTick + length - 1)) return [effect];

      const samples = movement.ships();
      const end = samples[length - 1];
      end.px += (end.px > 0 ? -1 : 1) * Math.round(distance * METRE);
      const { header } = tamperer.resealed(last, samples, last.author);
      tamperer.record('cheat', last);
      const stewards = sectors.around(positionOf(end)).flatMap((one) => sectors.stewardsOf(one));
      const to = [...new Set([...effect.to!, ...stewards])].filter(
        (peer) => peer !== identity.index,
      );
      return [{ type: 'publish', bytes: encodePacket({ visit: { header } }), to }];
    },
  };
}
