/** The same in every process of one machine, unlike `performance.now`. */
export function machineMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}
