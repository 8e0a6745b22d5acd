import { expect, it, vi } from 'vitest';
import { idleWait } from '../../backends/gpu/idle-wait.js';

/** Polls as Dawn does, on a clock that only turns of the loop and sleeps move. */
async function waitFor(doneMs, turnMs) {
  const seen = { ms: 0, turns: 0, sleptMs: 0 };
  vi.spyOn(performance, 'now').mockImplementation(() => seen.ms);
  vi.spyOn(Atomics, 'wait').mockImplementation((_, __, ___, ms) => {
    seen.ms += ms;
    seen.sleptMs += ms;
  });
  await idleWait(
    new Promise((resolve) => {
      const poll = () => {
        seen.turns++;
        seen.ms += turnMs;
        if (seen.ms >= doneMs) resolve();
        else setImmediate(poll);
      };
      setImmediate(poll);
    }),
  );
  return seen;
}

it('sleeps through most of a long wait, and wakes soon after it', async () => {
  const { ms, sleptMs } = await waitFor(10, 0.005);
  expect(sleptMs).toBeGreaterThan(9);
  expect(ms).toBeLessThan(10.7);
});

it('does not sleep in a short wait, nor while the event loop has other work', async () => {
  expect((await waitFor(0.2, 0.005)).sleptMs).toBe(0);
  expect((await waitFor(10, 0.5)).sleptMs).toBe(0);
});
