/** Runs `work` with a signal that Ctrl-C aborts, so that it can keep what it has done. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  // Not `once`: npm passes on the Ctrl-C that the terminal has already sent, so one press comes twice.
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  try {
    return await work(interruption.signal);
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}
