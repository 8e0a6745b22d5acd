// How many players of the race a link and a processor hold, where everyone hears everyone.
import { wireBytes } from '../../net/wire-cost.js';
import { GRACE } from '../../protocol/schedule.js';
import { DEFAULT_QUEUE_S, QUEUES } from '../../sim/scenario/links.js';
import { MAX_UNSECTORED } from '../../sim/scenario/sectors.js';

export const TICK_RATE = 40;
/** The race's packets, in bytes. */
const SIZES = { update: 129, envelope: 270, tick: 2, vote: 57 };
/** The rest of a link, or of a core, is left for proofs, the podium and chance. */
export const USABLE = { link: 0.9, core: 0.8 };

export interface Equipment {
  /** Bits a second. Null for no limit. */
  up: number | null;
  down: number | null;
  update_rate: number;
  check_time_s: number;
}

export interface Load extends Equipment {
  peers: number;
  epoch_s: number;
}

export interface Capacity {
  /** Null without a link. */
  link: {
    /** How many players it holds, up to the most that play without sectors. */
    players: number;
    /** How much of its narrower direction the question's peers take. */
    share: number;
    /** The highest at which they fit. Null if they do not fit even with no updates. */
    update_rate: number | null;
    /** How long packets must be able to wait, for an envelope to go to all the others. */
    queue_s: number;
  } | null;
  /** Null where checks take no time. */
  checks: {
    /** How much of one core a referee takes. */
    share: number;
    /** How many players that core would hold if each checked all the others. */
    players_if_everyone_checks: number;
  } | null;
}

export function capacityOf(load: Load, votes: number): Capacity {
  const { peers, epoch_s, check_time_s } = load;
  const highest = (limit: number, fits: (value: number) => boolean): number | null =>
    [...Array(limit + 1).keys()].findLast(fits) ?? null;
  const link = {
    players: highest(MAX_UNSECTORED, (count) => fitsLink({ ...load, peers: count }, votes))!,
    share: linkShare(load, votes),
    update_rate:
      peers > MAX_UNSECTORED
        ? null
        : highest(TICK_RATE, (update_rate) => fitsLink({ ...load, update_rate }, votes)),
    queue_s: Math.max(DEFAULT_QUEUE_S, Math.ceil(20 * burstS(load, votes)) / 20),
  };
  const checks = {
    share: (votes * check_time_s) / epoch_s,
    players_if_everyone_checks: 1 + Math.floor((USABLE.core * epoch_s) / check_time_s + 1e-9),
  };
  return {
    link: narrowest(load) < Infinity ? link : null,
    checks: check_time_s > 0 ? checks : null,
  };
}

/** Above the most that play without sectors, a peer's traffic follows its neighbours, and nothing is known of it. */
export function holds({ link, checks }: Capacity, peers: number): boolean {
  const linked = !link || link.players >= peers || peers > MAX_UNSECTORED;
  return linked && (!checks || checks.share <= USABLE.core);
}

/** How much later a conviction comes: the segment waits for the link, then for a busy referee, and its proof is checked. */
export function slowdownS(load: Load, votes: number): number {
  return Math.min(burstS(load, votes), GRACE * load.epoch_s) + load.check_time_s * (votes + 2);
}

/** Once the grace is over, peers ask for the envelopes that they lack, and that adds to the load. */
function fitsLink(load: Load, votes: number): boolean {
  return (
    linkShare(load, votes) <= USABLE.link &&
    burstS(load, votes) <= Math.min(GRACE * load.epoch_s, QUEUES.max)
  );
}

function linkShare(load: Load, votes: number): number {
  const bytes =
    load.update_rate * wireBytes(SIZES.update) + envelopeBytes(load, votes) / load.epoch_s;
  return secondsFor(load, bytes);
}

/** A peer's envelope goes to all the others at once. */
function burstS(load: Load, votes: number): number {
  return secondsFor(load, envelopeBytes(load, mostOf(votes)));
}

/** How long a link takes to carry so many bytes for each other peer. */
function secondsFor(load: Load, bytes: number): number {
  return (8 * bytes * (load.peers - 1)) / narrowest(load);
}

function envelopeBytes({ epoch_s }: Load, votes: number): number {
  return wireBytes(SIZES.envelope + SIZES.tick * TICK_RATE * epoch_s + SIZES.vote * votes);
}

/** A referee's votes in an epoch are about Poisson, and seldom more than this. */
function mostOf(votes: number): number {
  return votes + 3 * Math.sqrt(votes);
}

function narrowest({ up, down }: Equipment): number {
  return Math.min(up ?? Infinity, down ?? Infinity);
}
