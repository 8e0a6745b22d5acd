import { MOST_DIRECT_NODES } from '../sim/scenario/transport.js';
import type { Result } from '../sim/score/result.js';

/** `network.spread: auto` goes either way, and the way changes the traffic and the delays. */
export function spreadLine({ scenario, spread }: Result): string {
  if (spread === 'direct') return 'Envelopes were spread directly.';
  return scenario.network.spread === 'auto'
    ? `Envelopes were relayed by gossip, as by default past ${MOST_DIRECT_NODES} real nodes.`
    : 'Envelopes were relayed by gossip.';
}
