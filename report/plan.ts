import type { Colors } from 'picocolors/types.js';
import { auditEpochs } from '../lab/plan/cheapest.js';
import type { Plan } from '../lab/plan/plan.js';
import { count, figure, percent, plural, rateWithInterval } from './figures.js';

/** As many digits as it takes to tell a high chance from the one that was asked for. */
function chanceOf(share: number): string {
  if (share > 0.9999999 && share < 1) return '>99.99999%';
  const decimals = share === 1 ? 0 : Math.max(1, Math.ceil(-Math.log10(1 - share)) - 1);
  return `${Number((100 * share).toFixed(decimals))}%`;
}

export function drawPlan(plan: Plan, colors: Colors): string {
  const { question, referees, predicted } = plan;
  const goal =
    `a ${chanceOf(question.chance)} chance of convicting a cheater within ${question.within_s} s, ` +
    `when ${question.colluders} of ${count(question.peers)} peers cover for it`;
  if (predicted.segments === 0) {
    return `${colors.red('Nothing gives')} ${goal}.\nA segment must end, reach its referees and be judged. Allow ${figure(auditEpochs(question.peers) * question.epoch_s)} s, or shorten --epoch.`;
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
  ].join('\n');
}

function drawSimulation({ simulation }: Plan, colors: Colors): string {
  if (!simulation)
    return colors.yellow('Not simulated. --runs asks for matches, of up to 256 peers.');
  const { runs, counts, interval, confirmed } = simulation;
  const measured = `${count(counts[0])} of ${count(counts[1])} cheaters in ${plural(runs, 'run')} were convicted in time, ${rateWithInterval(simulation.chance, runs > 1 ? interval : null)}`;
  return `${confirmed ? colors.green('The simulation agrees') : colors.red('The simulation falls short')}: ${measured}.`;
}
