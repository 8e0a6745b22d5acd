import seedrandom from 'seedrandom';

/** Each purpose has its own stream, so that changing one part of a scenario leaves the rest as it was. */
export function randomFor(seed: number, purpose: string): () => number {
  return seedrandom.alea(`${seed}/${purpose}`);
}
