import type { ExpectationResult } from '../../sim/score/expect.js';
import { count } from '../figures.js';
import { markup, type Content } from './markup.js';
import { notice } from './page.js';

const MAX_PLACES = 20;

export interface CheckedExpectation {
  /** Which point of a sweep. */
  place?: string;
  expectations: readonly ExpectationResult[];
}

/** A notice for each expectation that failed, and one line for those that never did. */
export function drawExpectations(checked: readonly CheckedExpectation[]): Content {
  const failures = new Map<string, string[]>();
  for (const { place, expectations } of checked) {
    for (const { expect, actual, met } of expectations) {
      if (!failures.has(expect)) failures.set(expect, []);
      // Not rounded, or a near miss would read as a pass.
      const found = actual === null ? 'there was nothing to count' : `it was ${actual}`;
      if (!met) failures.get(expect)!.push(place ? `${place}: ${found}` : found);
    }
  }
  const met = [...failures].filter(([, places]) => places.length === 0).map(([expect]) => expect);
  return [
    [...failures].map(([expect, places]) => {
      if (places.length === 0) return false;
      const failed = (text: Content): Content =>
        notice('failure', 'Expectation failed:', markup`<code>${expect}</code>${text}`);
      if (checked.length === 1) return failed(` (${places[0]})`);
      const lines = places.slice(0, MAX_PLACES).map((line) => markup`<li>${line}</li>`);
      const more =
        places.length > MAX_PLACES &&
        markup`<li>and ${count(places.length - MAX_PLACES)} more, which sweep.json lists</li>`;
      return failed(
        markup` at ${count(places.length)} of ${count(checked.length)} points.<details><summary>Where</summary><ul>${lines}${more}</ul></details>`,
      );
    }),
    met.length > 0 &&
      markup`<p class="met"><span class="good">Expectations met:</span> ${met.map((expect, i) => markup`${i > 0 && ', '}<code>${expect}</code>`)}</p>\n`,
  ];
}
