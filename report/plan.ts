import type { Colors } from 'picocolors/types.js';
import { USABLE } from '../lab/plan/capacity.js';
import { auditEpochs } from '../lab/plan/cheapest.js';
import { MOST_DROPPED, type Plan } from '../lab/plan/plan.js';
import { DEFAULT_QUEUE_S } from '../sim/scenario/links.js';
import { MAX_UNSECTORED } from '../sim/scenario/sectors.js';
import { bitRate, count, figure, percent, plural, rateWithInterval } from './figures.js';

/** As many digits as it takes to tell a high chance from the one that was asked for. */
function chanceOf(share: number): string {
  if (share > 0.9999999 && share < 1) return '>99.99999%';
  const decimals = share === 1 ? 0 : Math.max(1, Math.ceil(-Math.log10(1 - share)) - 1);
  return `${Number((100 * share).toFixed(decimals))}%`;
}

export function drawPlan(plan: Plan, colors: Colors): string {
  const { question, referees, predicted, capacity } = plan;
  const goal =
    `a ${chanceOf(question.chance)} chance of convicting a cheater within ${question.within_s} s, ` +
    `when ${question.colluders} of ${count(question.peers)} peers cover for it`;
  if (predicted.segments === 0) {
    const why =
      capacity.slowdown_s > 0
        ? 'Waiting for the link and for the checks takes all of that time. Allow longer, or ask for a lower --chance.'
        : `A segment must end, reach its referees and be judged. Allow ${figure(auditEpochs(question.peers) * question.epoch_s)} s, or shorten --epoch.`;
    return `${colors.red('Nothing gives')} ${goal}.\n${why}`;
  }
  const { seats, hidden_seats, sample_rate } = referees;
  const patient = predicted.patient_chance;
  return [
    plan.feasible
      ? `The cheapest referees that give ${goal}:`
      : `${colors.red('Nothing gives')} ${goal}. The surest is:`,
    '',
    colors.bold(
      `  referees: { seats: ${seats}, hidden_seats: ${hidden_seats}, sample_rate: ${percent(sample_rate)} }`,
    ),
    '',
    `Cost: ${figure(predicted.votes_per_segment)} votes a segment, or ${figure(predicted.samples_per_peer_per_s)} samples a second for each peer.`,
    `In that time ${plural(predicted.segments, 'cheating segment')} can be audited. Theory catches one of them:`,
    `  ${chanceOf(predicted.chance)} of the time, if it cheats on every tick`,
    ...(patient === null
      ? []
      : [
          `  ${chanceOf(patient)} of the time, if it flies as many only when its public seats collude`,
        ]),
    ...(plan.feasible ? [drawSimulation(plan, colors)] : []),
    ...(capacity.link || capacity.checks ? ['', ...drawCapacity(plan, colors)] : []),
  ].join('\n');
}

function drawCapacity(plan: Plan, colors: Colors): string[] {
  const { slowdown_s, simulation } = plan.capacity;
  const lines = [
    ...drawLink(plan, colors),
    ...drawChecks(plan, colors),
    `Waiting takes up to ${figure(slowdown_s)} s of the time allowed, and the seats above allow for it.`,
  ];
  if (!simulation) return lines;
  const upload = bitRate(8 * simulation.upload_bytes_per_peer_per_s);
  return [
    ...lines,
    simulation.confirmed
      ? `${colors.green('A match agrees')}: each peer sent ${upload}, under ${percent(MOST_DROPPED)} of packets were dropped, and nobody was suspected.`
      : `${colors.red('A match was overloaded')}: its links dropped packets, or a peer was suspected.`,
  ];
}

function drawLink({ question, capacity: { link } }: Plan, colors: Colors): string[] {
  if (!link) return [];
  const { peers, up, down, update_rate } = question;
  const players = `${link.players === MAX_UNSECTORED ? 'at least ' : ''}${link.players} players who all send to each other (spread: direct)`;
  const holding = `A link of ${bitRate(Math.min(up ?? Infinity, down ?? Infinity))} holds ${link.players < 2 ? 'no match' : players}, with these referees and ${plural(update_rate, 'update')} a second.`;
  if (peers > MAX_UNSECTORED)
    return [
      holding,
      `Among ${count(peers)}, sectors leave each peer to hear only its neighbours and those that it referees. Run a scenario to see how many they are.`,
    ];
  const set = (...keys: string[]): string[] => [
    '',
    colors.bold(`  network: { ${keys.join(', ')} }`),
    '',
  ];
  const queue = link.queue_s > DEFAULT_QUEUE_S ? [`queue: ${link.queue_s} s`] : [];
  if (link.players >= peers) {
    const taking = `${peers} take ${percent(link.share)} of it.`;
    return queue.length === 0
      ? [holding, taking]
      : [
          holding,
          `${taking} An envelope goes to them all at once, so let packets wait:`,
          ...set(...queue),
        ];
  }
  const misfit = colors.red(`${peers} do not fit`);
  return link.update_rate === null
    ? [
        holding,
        `${misfit}, even with no updates. If they play far apart, set:`,
        ...set('sectors: on'),
      ]
    : [holding, `${misfit}. For them, set:`, ...set(`update_rate: ${link.update_rate}`, ...queue)];
}

function drawChecks({ question, capacity: { checks } }: Plan, colors: Colors): string[] {
  if (!checks) return [];
  const busy = `At ${figure(1000 * question.check_time_s)} ms a segment, refereeing takes ${percent(checks.share)} of a core`;
  return [
    checks.share <= USABLE.core
      ? `${busy}, however many play.`
      : `${busy}, ${colors.red('which is too much')}. Allow longer --within, or ask for a lower --chance.`,
    `If each peer checked all the others, a core would hold ${plural(checks.players_if_everyone_checks, 'player')}.`,
  ];
}

function drawSimulation({ simulation }: Plan, colors: Colors): string {
  if (!simulation)
    return colors.yellow('Not simulated. --runs asks for matches, of up to 256 peers.');
  const { runs, counts, interval, confirmed } = simulation;
  const measured = `${count(counts[0])} of ${count(counts[1])} cheaters in ${plural(runs, 'run')} were convicted in time, ${rateWithInterval(simulation.chance, runs > 1 ? interval : null)}`;
  return `${confirmed ? colors.green('The simulation agrees') : colors.red('The simulation falls short')}: ${measured}.`;
}
