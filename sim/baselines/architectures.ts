import type { BaselineName } from '../scenario/schema.js';

export type Architecture = 'peers' | BaselineName;

/** The match of an architecture, as a message names it. */
export function matchName(architecture: Architecture): string {
  return architecture === 'peers' ? 'match' : `${architecture} baseline`;
}
