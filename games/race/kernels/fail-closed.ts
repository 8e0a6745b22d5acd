// In a match, a sample on which a plug-in fails is bad. If it passed, a cheater could switch the
// plug-in off with a sample of its choice; and if the failure were let through, it could stop a referee.
import { CLEAN, emptyFinding, type Batch, type Finding, type Kernel } from './kernel.js';

/** What a proof says of such a sample. The error's own text may differ between runtimes. */
export const PLUG_IN_FAILS = 'the plug-in fails on this sample';

const known = new WeakMap<Kernel, Kernel>();

/** The same kernel gives the same object. */
export function failClosed(plugIn: Kernel): Kernel {
  if (!known.has(plugIn)) {
    known.set(plugIn, {
      ...plugIn,
      judge(batch) {
        // Its settings follow from the charter, so a failure there is no fault of the mover's.
        plugIn.words(batch.limits);
        return attempt(() => plugIn.judge(batch)) ?? judgeEach(plugIn, batch);
      },
      failureOn: (batch) =>
        attempt(() => plugIn.judge(batch)) ? undefined : judgeEach(plugIn, batch),
      explain(batch, i) {
        if (!judgeOne(plugIn, batch, i)) return PLUG_IN_FAILS;
        return attempt(() => plugIn.explain(batch, i)) ?? 'it breaks a rule';
      },
    });
  }
  return known.get(plugIn)!;
}

function judgeEach(plugIn: Kernel, batch: Batch): Finding {
  const total = emptyFinding();
  for (let i = batch.lead; i < batch.length; i++) {
    const one = judgeOne(plugIn, batch, i) ?? { ...emptyFinding(), firstBad: i };
    if (total.firstBad === CLEAN) total.firstBad = one.firstBad;
    one.peaks.forEach((peak, p) => (total.peaks[p] = Math.max(total.peaks[p], peak)));
    total.checksum = (total.checksum + one.checksum) | 0;
  }
  return total;
}

function judgeOne(plugIn: Kernel, batch: Batch, i: number): Finding | undefined {
  return attempt(() => plugIn.judge({ ...batch, lead: i, length: i + 1 }));
}

function attempt<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch {
    return undefined;
  }
}
