import { arrivalIn } from '../../peer/inbox.js';
import { openPacket, type Packet } from '../../protocol/packet.js';
import { isOutgoing, type Interceptor } from './intercept.js';
import type { Liar } from './liar.js';

/** `relay: false`. It passes on no gossip, and sends nothing that another has signed, but for proofs that it has found itself. */
export function notRelaying(liar: Liar): Interceptor {
  const { match, identity } = liar.adversary;
  const isOwn = ({ author }: { author: number }): boolean => author === identity.index;
  let recorded = false;

  function isAnothers(packet?: Packet, prompt?: Packet): boolean {
    switch (packet?.type) {
      case 'envelope':
      case 'votes':
        return !isOwn(packet.envelope);
      case 'page':
        return !packet.envelopes.every(isOwn);
      case 'leaders':
        return !packet.headers.some(isOwn);
      case 'testimony':
        return !isOwn(packet.header);
      case 'proof':
        return prompt?.type === 'proof' || prompt?.type === 'fetch';
      default:
        return false;
    }
  }

  return {
    rewrite(effect, nowMs, cause) {
      if (!liar.isOn(nowMs)) return [effect];
      const arrival = arrivalIn(cause);
      const dropped = isOutgoing(effect)
        ? isAnothers(openPacket(match, effect.bytes), arrival && openPacket(match, arrival.bytes))
        : effect.type === 'relay';
      if (!dropped) return [effect];
      if (!recorded) liar.adversary.record({ kind: 'mischief', what: 'no-relay', atMs: nowMs });
      recorded = true;
      return [];
    },
  };
}
