import type { ExpectationResult } from '../../sim/expect.js';
import { count } from '../figures.js';
import { markup, type Content } from './markup.js';
import { notice } from './page.js';

const MAX_PLACES = 4;

export interface Checked {
  /** Which point of a sweep. */
  place?: string;
  expectations: readonly ExpectationResult[];
}

/** A notice for each expectation that failed, and one line for those that never did. */
export function drawExpectations(checked: readonly Checked[]): Content {
  const failures = new Map<string, string[]>();
  for (const { place, expectations } of checked) {
    for (const { expect, actual, met } of expectations) {
      if (!failures.has(expect)) failures.set(expect, []);
      // Not rounded, or a near miss would read as a pass.
      const found = actual === null ? 'there was nothing to count' : `it was ${actual}`;
      if (!met) failures.get(expect)!.push(place ? `at ${place}, ${found}` : found);
    }
  }
  const met = [...failures].filter(([, places]) => places.length === 0).map(([expect]) => expect);
  return [
    [...failures].map(([expect, places]) => {
      if (places.length === 0) return false;
      const more =
        places.length > MAX_PLACES && `; and at ${count(places.length - MAX_PLACES)} more`;
      return notice(
        'failure',
        'Expectation failed:',
        markup`<code>${expect}</code>: ${places.slice(0, MAX_PLACES).join('; ')}${more}.`,
      );
    }),
    met.length > 0 &&
      markup`<p><span class="good">Expectations met:</span> ${met.map((expect, i) => markup`${i > 0 && ', '}<code>${expect}</code>`)}</p>\n`,
  ];
}
