/** The ring holds t, x, y and z of each sample. */
const WIDTH = 4;

/** A track's latest samples, by their numbers from its first. */
export class Ring {
  values = new Float64Array(16 * WIDTH);
  /** How many samples it has been given. Set to 0, it is empty. */
  count = 0;

  /** Where in `values` the sample's t is. Its x, y and z follow. */
  indexOf(sample: number): number {
    return (sample * WIDTH) & (this.values.length - 1);
  }

  timeOf(sample: number): number {
    return this.values[this.indexOf(sample)];
  }

  distance(from: number, to: number): number {
    const { values } = this;
    const a = this.indexOf(from);
    const b = this.indexOf(to);
    const x = values[b + 1] - values[a + 1];
    const y = values[b + 2] - values[a + 2];
    const z = values[b + 3] - values[a + 3];
    return Math.sqrt(x * x + y * y + z * z);
  }

  /** Samples before `oldest` may be forgotten. */
  push(t: number, x: number, y: number, z: number, oldest: number): void {
    if ((this.count - oldest) * WIDTH === this.values.length) {
      // Twice over, so that every number finds its sample under the wider mask too.
      const wider = new Float64Array(2 * this.values.length);
      wider.set(this.values);
      wider.set(this.values, this.values.length);
      this.values = wider;
    }
    const { values } = this;
    const at = this.indexOf(this.count++);
    values[at] = t;
    values[at + 1] = x;
    values[at + 2] = y;
    values[at + 3] = z;
  }
}
