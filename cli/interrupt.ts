import { STOP_SIGNALS } from '../io/stop-signals.js';

/**
 * An AbortSignal for Ctrl-C and its kin. From this call on they no longer end the process, so that it
 * can keep what it has done. A second one is the supervisor's to act on.
 */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of STOP_SIGNALS) process.on(signal, () => controller.abort());
  return controller.signal;
}
