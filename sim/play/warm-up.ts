import { openCpu } from '../../backends/open.js';
import { participantsOf } from '../participants/participants.js';
import { parseScenario } from '../scenario/load.js';
import type { Scenario } from '../scenario/schema.js';
import { MOST_GOSSIPSUB_PEERS } from '../scenario/transport.js';
import { play } from './play.js';

/** A smaller match has time to spare in its first epochs. */
const LEAST_PEERS = 48;
/** Segments of the usual length, five times as often. */
const SMALL_MATCH = {
  peers: MOST_GOSSIPSUB_PEERS + 1,
  duration: 1.6,
  game: { tick_rate: 200, epoch: 0.2 },
  network: { spread: 'relayed' },
};

/**
 * Before a large real match, plays a small one and discards it. Code that has not been
 * compiled yet takes twice as long, and peers that start late fetch so much that they stay late.
 */
export async function warmUp({ peers, network }: Scenario, signal?: AbortSignal): Promise<void> {
  if (network.transport !== 'libp2p' || peers < LEAST_PEERS) return;
  const participants = await participantsOf(
    parseScenario(JSON.stringify(SMALL_MATCH), 'rehearsal').scenario,
  );
  const backend = await openCpu(() => undefined);
  await play(participants, 'peers', { backends: [backend], signal }).finally(() => backend.close());
}
