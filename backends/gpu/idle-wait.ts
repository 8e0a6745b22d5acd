// While a result is pending, Dawn asks the driver for it on every turn of the event loop, and so
// keeps a core busy. A short sleep in each turn that has nothing else to do frees that core.

/** A sleep is this share of the wait so far, which bounds how late a result is seen. */
const SHARE = 1 / 16;
/** A shorter sleep would overrun by more than it lasts, and a longer one would hold up other work. */
const SLEEP_MS = { least: 0.02, most: 1 };
/** A turn that took this long did real work, and the next may have more. */
const BUSY_TURN_MS = 0.2;

const neverNotified = new Int32Array(new SharedArrayBuffer(4));
let waiting = 0;
let scheduled = false;
let waitingSinceMs = 0;
let turnMs = 0;

export async function idleWait<T>(pending: Promise<T>): Promise<T> {
  waiting++;
  waitingSinceMs = turnMs = performance.now();
  if (!scheduled) setImmediate(turn);
  scheduled = true;
  try {
    return await pending;
  } finally {
    waiting--;
    waitingSinceMs = performance.now();
  }
}

function turn(): void {
  if (waiting === 0) return void (scheduled = false);
  const nowMs = performance.now();
  const sleepMs = Math.min(SLEEP_MS.most, (nowMs - waitingSinceMs) * SHARE);
  // Timers count whole milliseconds, which is longer than most waits.
  if (sleepMs >= SLEEP_MS.least && nowMs - turnMs < BUSY_TURN_MS)
    Atomics.wait(neverNotified, 0, 0, sleepMs);
  turnMs = performance.now();
  setImmediate(turn);
}
