// How a ship differs from the one that is due, for a person.
import { FINE_METRE, METRE, RADIAN, UNIT } from './physics/fixed.js';
import { positionOf, velocityOf, type Ship } from './physics/ship.js';
import { length, subtract } from './physics/vector.js';

export function inMetres(units: number): string {
  const metres = units / METRE;
  if (metres < 0.1) return `${Number(metres.toPrecision(2))} m`;
  return `${metres.toFixed(metres < 0.995 ? 2 : 1)} m`;
}

/** What follows "it" in a sentence that ends with what `gives` the ship that is `due`. Undefined if they are alike. */
export function differenceOf(
  claimed: Ship,
  due: Ship,
  tickRate: number,
  gives: string,
): string | undefined {
  const brief = (value: number): number => Number(value.toPrecision(3));
  const away = length(subtract(positionOf(claimed), positionOf(due)));
  const faster = (length(subtract(velocityOf(claimed), velocityOf(due))) * tickRate) / FINE_METRE;
  const chord = Math.hypot(...(['qw', 'qx', 'qy', 'qz'] as const).map((q) => claimed[q] - due[q]));
  const spin = Math.hypot(claimed.pitchSpin - due.pitchSpin, claimed.yawSpin - due.yawSpin);
  const velocity = `${brief(faster)} m/s off in velocity`;
  if (away > 0)
    return `is ${inMetres(away)} from where ${gives} it${faster > 0 ? `, and ${velocity}` : ''}`;
  const but = `is where ${gives} it, but`;
  if (faster > 0) return `${but} ${velocity}`;
  if (chord > 0) return `${but} turned by about ${brief((2 * chord) / UNIT)} rad`;
  return spin > 0 ? `${but} ${brief((spin * tickRate) / RADIAN)} rad/s off in spin` : undefined;
}

/** How an update differs from its segment. */
export function contrastOf(update: Ship, due: Ship, tickRate: number): string {
  const difference = differenceOf(update, due, tickRate, 'its own segment puts');
  return `it sends an update in which it ${difference ?? 'has other controls than in its own segment'}`;
}
