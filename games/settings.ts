// The settings that a scenario and `attach` both take: their ranges, defaults and checks.
import { NUMBER, quantity, quantityOr, RATE, share, TIME, whole } from '../io/values.js';
import { NO_BYTES } from '../protocol/crypto.js';
import type { Rules } from '../protocol/generated/wire.js';
import { LIMITS } from '../protocol/limits.js';
import { RANGES } from './race/physics/limits.js';

export const MAX_SECONDS = 24 * 3600;
export const MAX_PEERS = { libp2p: 128, virtual: LIMITS.peers };
const DEFAULT_SEATS = { public: 5, hidden: 2 };

const updateRate = quantityOr('off', 'an update rate; give updates a second', RATE, {
  min: 0,
  max: RANGES.tickRate.max,
  whole: true,
}).transform((rate) => (rate === 'off' ? 0 : rate));

export const SETTINGS = {
  duration: quantity(TIME, { min: 0.1, max: MAX_SECONDS }),
  tickRate: quantity(RATE, { ...RANGES.tickRate, whole: true }).default(40),
  epoch: quantity(TIME, { min: 0.05, max: 60 }).default(1),
  updateRate: updateRate.default(0),
  seats: whole(1, LIMITS.seats).optional(),
  hiddenSeats: quantity(NUMBER, { min: 0, max: LIMITS.hiddenSeats }).optional(),
  sampleRate: share.default(0.5),
};

/** It is each peer's own affair, and in no charter. */
export const PODIUM = quantityOr('all', 'a podium; give a number of places', NUMBER, {
  min: 0,
  max: LIMITS.peers,
  whole: true,
}).default(3);

export const DEFAULT_CONTACT_LAG = 2;
export const contactLag = whole(1, LIMITS.citationLag);

type Key = keyof typeof SETTINGS;
export type Settings = Record<Key, number>;

/** Fills in the seats, and checks the settings against each other. `nameOf` spells a key as the user does. */
export function resolveSettings(
  given: Omit<Settings, 'seats' | 'hiddenSeats'> & Partial<Settings>,
  peers: number,
  error: (key: Key, problem: string) => Error,
  nameOf: (key: Key) => string = (key) => key,
): Settings {
  const { duration, tickRate, epoch, seats = Math.min(DEFAULT_SEATS.public, peers - 1) } = given;
  if (seats >= peers) {
    throw error(
      'seats',
      `${seats} seats need ${seats + 1} peers, since nobody referees itself; with ${peers} peers use at most ${peers - 1}`,
    );
  }
  const unseated = peers - 1 - seats;
  const { hiddenSeats = Math.min(DEFAULT_SEATS.hidden, unseated) } = given;
  if (hiddenSeats > unseated) {
    throw error(
      'hiddenSeats',
      `${peers} peers, less the mover and ${seats} public seats, leave room for at most ${unseated}`,
    );
  }
  const epochTicks = epoch * tickRate;
  const nearest = Math.min(LIMITS.epochTicks, Math.max(1, Math.round(epochTicks)));
  if (Math.abs(epochTicks - nearest) > 1e-3) {
    throw error(
      'epoch',
      `an epoch is a whole number of ticks, up to ${LIMITS.epochTicks}, and this is ${Number(epochTicks.toFixed(3))}; try ${Number(((1000 * nearest) / tickRate).toFixed(3))} ms`,
    );
  }
  if (Math.round(duration * tickRate) > LIMITS.epochs * nearest) {
    throw error(
      'duration',
      `a match has at most ${LIMITS.epochs} epochs, here ${LIMITS.epochs * epoch} s`,
    );
  }
  if (given.updateRate > tickRate) {
    throw error(
      'updateRate',
      `there is at most one update a tick, so use ${tickRate} or fewer, or raise ${nameOf('tickRate')}`,
    );
  }
  return { ...given, seats, hiddenSeats };
}

/** The charter's rules for these settings, with every other rule at its default, and no game yet. */
export function commonRules(settings: Settings): Rules {
  const { duration, tickRate, epoch, seats, hiddenSeats, sampleRate } = settings;
  return {
    tickRate,
    epochTicks: Math.round(epoch * tickRate),
    ticks: Math.round(duration * tickRate),
    seats,
    hiddenSeats,
    sampleRate,
    majority: false,
    eject: true,
    admitter: NO_BYTES,
    updateRate: 0,
    podium: 0,
  };
}
