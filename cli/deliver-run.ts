// How a played scenario reaches the user, whether it was run here or hosted.
import { join } from 'node:path';
import { Option } from 'commander';
import { asJson } from '../report/files.js';
import { RECORDED_RUN_OUTPUT, RUN_OUTPUT, writeRun } from '../report/run-files.js';
import { drawSummary } from '../report/summary.js';
import type { Run } from '../sim/play/run.js';
import { pathsIn } from '../sim/scenario/files.js';
import type { Loaded } from '../sim/scenario/load.js';
import { isFolder, RUN_RECORDING } from '../logs/folder.js';
import { Output } from '../io/output.js';
import { deliver } from './deliver.js';
import { EXIT } from './exit.js';
import type { Terminal } from './terminal.js';

export interface DeliveryFlags {
  out?: string;
  record?: boolean;
  json?: boolean;
}

export function outOption(): Option {
  return new Option(
    '--out <dir>',
    'write result.json, report.html, events.jsonl, podium.json and proofs/ there',
  );
}

export function runOutput(
  { scenario, source }: Loaded,
  { out, record }: DeliveryFlags,
): Output | undefined {
  if (out === undefined) return undefined;
  const reads = [source.file, ...pathsIn(scenario)];
  return new Output(out, record ? RECORDED_RUN_OUTPUT : RUN_OUTPUT, reads);
}

/** Gives the exit code for the run. */
export async function deliverRun(
  terminal: Terminal,
  played: Run,
  output: Output | undefined,
  { out, record, json }: DeliveryFlags,
): Promise<number> {
  const { result } = played;
  await deliver(terminal, {
    text: json ? asJson(result) : `${drawSummary(result, terminal.colors, played.proofs)}\n`,
    output,
    what: `the result, the report, the events${record ? ', the recording' : ''}${played.podium ? ', the podium' : ''} and the proofs`,
    complete: !result.interrupted,
    write: (to) => writeRun(to, played),
  });
  if (out !== undefined && !record && isFolder(join(out, RUN_RECORDING)))
    terminal.note(`${join(out, RUN_RECORDING)} was left as it is, and is not of this run`);
  if (result.interrupted) return EXIT.interrupted;
  return result.expectations.every(({ met }) => met) ? EXIT.fine : EXIT.failed;
}
