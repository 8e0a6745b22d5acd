import type { Bandwidth } from '../sim/scenario/links.js';
import type { Scenario } from '../sim/scenario/schema.js';
import { bitRate, figure, plural } from './figures.js';

/** What the links carry and a check costs, where the scenario limits either. */
export function linksLine({ network, referees, server }: Scenario): string | undefined {
  const [own, servers] = [limitsOf(network.bandwidth), limitsOf(server.bandwidth)];
  const others = network.links.reduce((sum, { count }) => sum + count, 0);
  const sentences = [
    own && `Each peer's link carries ${own}.`,
    others > 0 && `A link of another class is dealt to ${plural(others, 'peer')}.`,
    servers && `A server's link carries ${servers}.`,
    referees.check_time > 0 && `Judging a segment takes ${figure(1000 * referees.check_time)} ms.`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}

function limitsOf(bandwidth: Bandwidth): string {
  return Object.entries(bandwidth)
    .flatMap(([direction, rate]) => (rate === 'unlimited' ? [] : `${bitRate(rate)} ${direction}`))
    .join(' and ');
}
