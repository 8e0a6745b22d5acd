/** Skips a test that lacks a program or a device. CI must provide them all. */
export function needs(context, available, what) {
  if (available) return;
  if (process.env.CI) throw new Error(`CI must provide ${what}`);
  context.skip(`needs ${what}`);
}
