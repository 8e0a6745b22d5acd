// What each worker thread runs.
import type { Scenario } from '../../sim/scenario/schema.js';
import { GpuProcess, namesGpu } from './gpu-process.js';
import { playHere } from './play-here.js';
import type { Answer } from './trial.js';

let gpuProcess: GpuProcess | undefined;

export default function play(scenario: Scenario): Promise<Answer> {
  if (!namesGpu(scenario)) return playHere(scenario);
  if (!gpuProcess?.alive) gpuProcess = new GpuProcess();
  return gpuProcess.play(scenario);
}
