// The entry point of each worker thread.
import type { Scenario } from '../../sim/scenario/schema.js';
import { GpuProcess, usesGpu } from './gpu-process.js';
import { playHere } from './play-here.js';
import type { TrialReply } from './trial.js';

let gpuProcess: GpuProcess | undefined;

export default function play(scenario: Scenario): Promise<TrialReply> {
  if (!usesGpu(scenario)) return playHere(scenario);
  if (!gpuProcess?.alive) gpuProcess = new GpuProcess();
  return gpuProcess.play(scenario);
}
