// How a played scenario reaches the user, whether it was run here or hosted.
import { join } from 'node:path';
import { Option } from 'commander';
import { asJson, writeRun } from '../report/files.js';
import { drawSummary } from '../report/summary.js';
import { colorsFor, inert } from '../report/terminal.js';
import { removeRecording } from '../sim/recorder.js';
import type { Run } from '../sim/run.js';
import { RUN_RECORDING } from '../trace/folder.js';
import { EXIT } from './exit.js';

export interface DeliveryFlags {
  out?: string;
  record?: boolean;
  json?: boolean;
}

export function outOption(): Option {
  return new Option(
    '--out <dir>',
    'write result.json, report.html, events.jsonl and proofs/ there',
  );
}

export async function deliver(played: Run, { out, record, json }: DeliveryFlags): Promise<void> {
  const { result } = played;
  try {
    if (out !== undefined) {
      // An earlier run's recording would pass for this one's.
      if (!record) removeRecording(join(out, RUN_RECORDING));
      await writeRun(out, played);
    }
  } finally {
    process.stdout.write(
      json ? asJson(result) : `${drawSummary(result, colorsFor(process.stdout))}\n`,
    );
  }
  if (out !== undefined)
    console.error(
      `Wrote the result, the report, the events${record ? ', the recording' : ''} and the proofs to ${inert(out)}`,
    );
  if (result.interrupted) process.exitCode = EXIT.interrupted;
  else if (result.expectations.some(({ met }) => !met)) process.exitCode = EXIT.failed;
}
