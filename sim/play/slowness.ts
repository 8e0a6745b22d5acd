import { matchName } from '../baselines/architectures.js';
import { TIME_SCALES } from '../scenario/schema.js';
import type { Played } from '../score/played.js';

/** A machine is behind if a timer was this late, as a share of an epoch, or it was this busy. */
const SLOW = { lag: 0.5, busy: 0.9 };
/** How busy the suggested clock should leave it while the ships fly. Work comes in bursts. */
const COMFORTABLE = 0.4;

/** A warning, if the wall clock was not kept. */
export function slownessOf({
  outcome,
  match,
  architecture,
  participants,
  slowest,
}: Played): string[] {
  const { load, elapsedMs } = outcome;
  const { schedule, rules } = match;
  if (!load) return [];
  const late = load.worstLagMs >= SLOW.lag * schedule.epochMs;
  if (!late && load.busyShare < SLOW.busy && !load.missedDials) return [];
  // The epochs that follow the flight take about half the work.
  const workingMs = (schedule.tickMs(rules.ticks) + schedule.endMs(schedule.lastEpoch)) / 2;
  const busyInFlight = load.busyShare * Math.max(1, elapsedMs / workingMs);
  const slower =
    participants.scenario.network.time_scale * Math.min(0.5, COMFORTABLE / busyInFlight);
  const scale = Math.max(TIME_SCALES.min, Number(slower.toPrecision(1)));
  return [
    `${slowest ?? 'this machine'} was too slow to keep the clock in the ${matchName(architecture)}: ` +
      `timers ran up to ${(load.worstLagMs / 1000).toFixed(2)} s late, and it was ${Math.round(100 * load.busyShare)}% busy. ` +
      (load.missedDials ? 'Packets were lost, for want of time to connect. ' : '') +
      'Lateness convicts nobody, but delays, traffic, suspicions and audit rates now reflect the machine. ' +
      `Try --set time_scale=${scale}, which plays ${Number((1 / scale).toPrecision(2))} times slower than real time, ` +
      'or use fewer peers, a longer epoch, or network.transport: virtual.',
  ];
}
