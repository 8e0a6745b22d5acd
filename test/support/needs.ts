/** Skips a test that lacks something, and names it. In CI nothing may be missing. */
export function needs(context, available, what) {
  if (available) return;
  if (process.env.CI) throw new Error(`CI must provide ${what}`);
  process.stderr.write(`skipped "${context.task.name}": needs ${what}\n`);
  context.skip(`needs ${what}`);
}
