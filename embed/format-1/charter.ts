// A charter of versions 1 to 6, and the bounds that release 0.1.0 set on it.
import { checkKernels, inForce, kernelAt } from '../../games/race/kernel-schedule.js';
import type { Kernel } from '../../games/race/kernels/kernel.js';
import type { LoadedKernel } from '../../games/plug-ins/loaded.js';
import { MAX_MASS, MAX_RADIUS } from '../../games/race/physics/body.js';
import { METRE, UNIT } from '../../games/race/physics/fixed.js';
import { RANGES } from '../../games/race/physics/limits.js';
import { FIELDS } from '../../games/race/physics/ship.js';
import { MAX_PULL, MAX_WELLS } from '../../games/race/physics/well.js';
import { systemCrypto } from '../../net/crypto.js';
import { purposeTag, type Bytes } from '../../protocol/crypto.js';
import { ProtocolError } from '../../protocol/limits.js';
import * as wire from './generated/messages.js';

export const SAMPLE_BYTES = 4 * FIELDS.length;

export interface Match {
  id: Bytes;
  rules: wire.Rules;
  members: wire.Member[];
  kernelsAt(epoch: number): Kernel[];
  /** A ballot is on a segment of this many epochs before its envelope. */
  revealLag: number;
  lastEpoch: number;
}

export function tryDecode<T>(type: { decode(bytes: Bytes): T }, bytes: Bytes): T | undefined {
  try {
    return type.decode(bytes);
  } catch {
    return undefined;
  }
}

export function firstTickOf({ rules }: Match, epoch: number): number {
  return epoch * rules.epochTicks + 1;
}

export function lastTickOf({ rules, members }: Match, mover: number): number {
  return Math.min(rules.ticks, members[mover].track?.ticks ?? Infinity);
}

/** Throws a ProtocolError if no match could have been played by the charter. */
export function readCharter(charter: Bytes, plugIns: readonly LoadedKernel[]): Match {
  const { version, rules, members = [] } = tryDecode(wire.Charter, charter) ?? {};
  if (!rules) throw new ProtocolError('the charter is malformed');
  if (version !== versionFor(rules, members))
    throw new ProtocolError("the charter's version does not suit what it holds");
  checkRules(rules, members);
  if (rules.surroundings) checkSurroundings(rules.surroundings, members);
  if (rules.sectors) checkSectors(rules.sectors, rules, members.length);
  if (rules.nearSeats) checkNearSeats(rules.nearSeats, rules, members);

  const playEpochs = Math.ceil(rules.ticks / rules.epochTicks);
  const revealLag = rules.sampleRate === 1 && !rules.sectors ? 2 : 3;
  checkKernels(rules.kernels, playEpochs);
  return {
    id: systemCrypto.hash(purposeTag('match'), charter),
    rules,
    members,
    kernelsAt: (epoch) =>
      rules.kernels.flatMap((id, i) =>
        inForce(id, epoch) ? kernelAt(rules.kernels, i, plugIns) : [],
      ),
    revealLag,
    // Two epochs followed the last reveal.
    lastEpoch: playEpochs - 1 + revealLag + 2,
  };
}

function versionFor(rules: wire.Rules, members: wire.Member[]): number {
  if (rules.nearSeats) return 6;
  if (rules.sectors) return 5;
  if (rules.surroundings) return 4;
  if (members.some(({ track }) => track?.start)) return 3;
  const plain = ({ hash, firstEpoch, lastEpoch }: wire.KernelId): boolean =>
    hash.length === 0 && firstEpoch === 0 && lastEpoch === undefined;
  return rules.kernels.every(plain) ? 1 : 2;
}

function within(name: string, value: number, min: number, max: number): void {
  if (value >= min && value <= max) return;
  throw new ProtocolError(`the charter's ${name} is ${value}; it must be from ${min} to ${max}`);
}

function checkRules(rules: wire.Rules, members: wire.Member[]): void {
  within('number of peers', members.length, 2, 16_384);
  within('epoch, in ticks,', rules.epochTicks, 1, 1024);
  within('duration, in ticks,', rules.ticks, 1, 100_000 * rules.epochTicks);
  within('number of seats', rules.seats, 1, Math.min(members.length - 1, 128));
  within('number of hidden seats', rules.hiddenSeats, 0, 64);
  within('sample rate', rules.sampleRate, 0, 1);
  within('tick rate', rules.tickRate, RANGES.tickRate.min, RANGES.tickRate.max);
  within('number of targets', rules.targets, 1, 1000);
  within('number of kernels', rules.kernels.length, 1, 16);
  for (const { limits, track } of members) {
    if (limits?.tickRate !== rules.tickRate)
      throw new ProtocolError("a member's limits are malformed");
    if (track?.start && track.start.length !== SAMPLE_BYTES)
      throw new ProtocolError("a member's first sample is malformed");
  }
}

function checkSurroundings(surroundings: wire.Surroundings, members: wire.Member[]): void {
  const { wells, fields, restitution, lag } = surroundings;
  within('restitution', restitution, 0, UNIT);
  within('contact lag', lag, 1, 8);
  within('number of wells', wells.length, 0, MAX_WELLS);
  const asteroids = fields.reduce((sum, { count }) => sum + count, 0);
  within('number of asteroids', asteroids, 0, 10_000);
  wells.forEach(({ radius, pull, orbits }, i) => {
    within("well's radius", radius, 1, MAX_RADIUS);
    within("well's pull", pull, 1, MAX_PULL);
    if (orbits !== undefined) within("well's centre", orbits, 0, i - 1);
  });
  for (const { leastRadius, mostRadius, belt } of fields) {
    within("asteroids' least radius", leastRadius, 1, mostRadius);
    within("asteroids' greatest radius", mostRadius, 1, MAX_RADIUS);
    if (belt) within("belt's centre", belt.orbits, 0, wells.length - 1);
  }
  for (const { hull } of members) {
    within("ship's radius", hull?.radius ?? 0, 1, MAX_RADIUS);
    within("ship's mass", hull?.mass ?? 0, 1, MAX_MASS);
  }
}

function checkSectors(sectors: wire.Sectors, rules: wire.Rules, peers: number): void {
  if (rules.majority) throw new ProtocolError('the charter has both sectors and a majority tally');
  within('sector size, in metres,', sectors.size / METRE, 64, 32_000);
  within('number of witnesses', sectors.witnesses, 2, 256);
  within('number of keepers', sectors.keepers, 1, Math.min(peers - 1, 128));
  if (sectors.witnesses % 2 !== 0)
    throw new ProtocolError("the charter's number of witnesses is odd");
}

function checkNearSeats(near: wire.NearSeats, rules: wire.Rules, members: wire.Member[]): void {
  const { regions, colluders, bound } = near;
  within('number of regions', regions.length, 1, 128);
  if (regions.some(({ roundTrips }, region) => roundTrips.length !== region + 1))
    throw new ProtocolError("the charter's table of round trips is malformed");
  for (const { region = 0 } of members)
    within('region for a member', region, 0, regions.length - 1);
  // The chance that colluders fill a mover's seats is least when its pool is the whole roster.
  const others = members.length - 1;
  let chance = 1;
  for (let taken = 0; taken < rules.seats; taken++)
    chance *= Math.max(0, Math.min(colluders, others) - taken) / (others - taken);
  within('bound on corrupt committees', bound, chance, 1);
}
