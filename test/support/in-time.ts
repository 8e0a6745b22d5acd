import { run } from './matches.js';

/** As a share of an epoch. Peers ask for what is missing after half of one. */
const MOST_LAG = 0.25;

/** Plays on libp2p, on ever slower clocks, until this machine has kept one. Only then do delays and traffic mean anything. */
export async function runInTime({ network = {}, ...rest }, mostLag = MOST_LAG) {
  for (let { time_scale = 1 } = network; ;) {
    const result = await run({ ...rest, network: { ...network, transport: 'libp2p', time_scale } });
    const lag = result.timing.clock_lag_s / result.scenario.game.epoch;
    if (lag < mostLag && !result.warnings.some((text) => text.includes('too slow'))) return result;
    time_scale *= Math.min(0.5, Math.max(0.2, mostLag / lag));
  }
}
