import { encodePacket } from '../../protocol/codec.js';
import { type Envelope } from '../../protocol/envelope.js';
import { openPacket } from '../../protocol/packet.js';
import { isOn } from './context.js';
import { displacedClaim } from './displace.js';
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
      const { epoch, fields } = last;
      if (!isOn(cheater, adversary, match.schedule.firstTick(epoch) + segment.movement.ticks - 1))
        return [effect];

      const metres = match.game.positionOf(identity.index, fields)![0] > 0 ? -distance : distance;
      const { header } = tamperer.displaced(last, metres);
      tamperer.record('cheat', last);
      const place = match.game.positionOf(identity.index, {
        ...fields,
        ...displacedClaim(fields, metres),
      })!;
      const stewards = sectors
        .around(place)
        .flatMap((one) => sectors.stewardsOf(one, adversary.serves));
      const to = [...new Set([...effect.to!, ...stewards])].filter(
        (peer) => peer !== identity.index,
      );
      return [{ type: 'publish', bytes: encodePacket({ visit: { header } }), to }];
    },
  };
}
