import seedrandom from 'seedrandom';
import { expect, it } from 'vitest';
import { EventCalendar } from '../../net/event-calendar.js';

it.each([1, 2, 3])(
  'gives events by time, hops, node, cause and turn, in any windows (seed %i)',
  (seed) => {
    const random = seedrandom(`calendar ${seed}`);
    const below = (limit) => Math.floor(random() * limit);
    const calendar = new EventCalendar();
    const waiting = [];
    const add = (afterMs) => {
      const event = {
        atMs: afterMs + below(12) / 4,
        hops: below(2),
        node: below(3),
        from: below(3),
      };
      calendar.add(event);
      waiting.push(event);
    };
    for (let i = 0; i < 50; i++) add(0);
    for (let [endMs, taken] = [0, 0]; waiting.length > 0; endMs += random()) {
      // The sort is stable, so those that are alike stay as they were added.
      const soonest = () =>
        waiting.sort(
          (a, b) => a.atMs - b.atMs || a.hops - b.hops || a.node - b.node || a.from - b.from,
        )[0];
      for (let event; (event = calendar.takeBefore(endMs));) {
        expect(event).toBe(soonest());
        waiting.shift();
        if (++taken < 2000)
          for (let more = below(2) + Number(waiting.length < 20); more > 0; more--) add(event.atMs);
      }
      if (waiting.length === 0) break;
      expect([soonest().atMs >= endMs, calendar.soonestMs <= soonest().atMs]).toEqual([true, true]);
      // As another thread's packets are added between windows.
      if (taken < 2000) add(endMs);
    }
    expect(calendar.soonestMs).toBe(Infinity);
  },
);
