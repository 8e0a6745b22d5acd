// What `run --out` and `host --out` write.
import { join } from 'node:path';
import { FLIGHT_FILES } from '../sim/play/recorder.js';
import type { Run } from '../sim/play/run.js';
import { REPLAY_FILE, RUN_RECORDING } from '../logs/folder.js';
import type { Output, OutputKind } from '../io/output.js';
import { asJson, jsonHead, reportHead } from './files.js';

const LINES_AT_ONCE = 4096;

export const RUN_OUTPUT: OutputKind = {
  command: '`run`',
  files: [
    { name: 'result.json', head: jsonHead('scenario') },
    { name: 'report.html', head: reportHead('run') },
    { name: 'events.jsonl', head: /^\{"t_s":[^,]+,"event":"\w+","peer":/ },
    { name: 'podium.json', head: jsonHead('podium') },
    { folder: 'proofs', name: /^peer-\d+\.json$/, head: jsonHead('convicts') },
  ],
};

export const RECORDED_RUN_OUTPUT: OutputKind = {
  command: '`run --record`',
  files: [
    ...RUN_OUTPUT.files,
    { folder: RUN_RECORDING, name: REPLAY_FILE, head: jsonHead('charter') },
    // Flights with no replay.json beside them were written by `generate`.
    ...FLIGHT_FILES.map((flights) => ({
      ...flights,
      folder: join(RUN_RECORDING, flights.folder!),
      alongWith: join(RUN_RECORDING, REPLAY_FILE),
    })),
  ],
};

/** The result comes first and the report last, so that a full disk or a failure to draw costs the least. */
export async function writeRun(output: Output, run: Run): Promise<void> {
  output.write('result.json', asJson(run.result));
  for (const proof of run.proofs)
    output.write(join('proofs', `peer-${proof.peer}.json`), asJson(proof));
  if (run.podium) output.write('podium.json', asJson(run.podium));
  output.write('events.jsonl', jsonLines(run.events));
  // The plotting library is slow to load, and only a report needs it.
  const { runReport } = await import('./html/run/report.js');
  output.write('report.html', runReport(run));
}

function* jsonLines(values: readonly unknown[]): Generator<string> {
  for (let at = 0; at < values.length; at += LINES_AT_ONCE) {
    const lines = values.slice(at, at + LINES_AT_ONCE).map((one) => `${JSON.stringify(one)}\n`);
    yield lines.join('');
  }
}
