// Times `scrutineer check` beside reading its input, and compares its memory at two sizes.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageFile } from '../../io/package-file.js';

const ROUNDS = 7;
const CLIENTS = 1200;
const CSV_CLIENTS = 200;
const CLI = packageFile('dist', 'cli', 'main.js');
/** Has each of the command's processes give its peak memory, on Linux. `maxRSS` would count its parent's too. */
const PROBE = `data:text/javascript,import { readFileSync } from 'node:fs';
  process.on('exit', () => console.error(readFileSync('/proc/self/status', 'utf8')))`;
/** In a process of its own, as `check` is. It prints its time, less start-up. */
const READER = `const startMs = performance.now();
  for (const name of fs.readdirSync(process.argv[1], { recursive: true }))
    if (name.endsWith('.flight')) fs.readFileSync(path.join(process.argv[1], name));
  console.log(String(performance.now() - startMs))`;

const folder = mkdtempSync(join(tmpdir(), 'scrutineer-'));
const scrutineer = (...args: string[]): unknown =>
  execFileSync(process.execPath, [CLI, ...args], { stdio: 'ignore' });

function generate(peers: number, seconds: number): string {
  const out = join(folder, `${peers}x${seconds}`);
  const set = [`peers=${peers}`, `duration=${seconds}`, 'simulator.cheat_percentage=5'];
  scrutineer('generate', 'myrseth', '--out', out, ...set.flatMap((one) => ['--set', one]));
  return out;
}

function check(path: string): { ms: number; megabytes: number } {
  const limit = path.endsWith('.csv') ? ['--max-accel', '31'] : [];
  const startMs = performance.now();
  const { status, stderr } = spawnSync(
    process.execPath,
    ['--import', PROBE, CLI, 'check', path, ...limit],
    { encoding: 'utf8' },
  );
  if (status !== 0 && status !== 1) throw new Error(stderr);
  return {
    ms: performance.now() - startMs,
    megabytes: [...stderr.matchAll(/VmHWM:\s*(\d+)/g)].reduce(
      (sum, [, kB]) => sum + Number(kB) / 1024,
      0,
    ),
  };
}

function readMs(path: string): number {
  return Number(execFileSync(process.execPath, ['-e', READER, path], { encoding: 'utf8' }));
}

/** The median of each, with the contenders taking turns so that a slow spell strikes them all. */
function medians(...contenders: (() => number)[]): number[] {
  const rounds = Array.from({ length: ROUNDS }, () => contenders.map((time) => time()));
  return contenders.map(
    (_, i) => rounds.map((round) => round[i]).sort((a, b) => a - b)[ROUNDS >> 1],
  );
}

/** As exported, and with only the player, the time and the position. */
function csvOf(recordings: string): [whole: string, narrow: string] {
  const [whole, narrow] = [`${recordings}.csv`, `${recordings}-narrow.csv`];
  scrutineer('export', recordings, '--out', whole);
  writeFileSync(
    narrow,
    readFileSync(whole, 'latin1').replace(/^((?:[^,\n]*,){4}[^,\n]*).*/gm, '$1'),
  );
  return [whole, narrow];
}

function compareMemory(kind: string, small: string, large: string): void {
  const [before, after] = [small, large].map((path) => check(path).megabytes.toFixed(0));
  console.log(`${kind}: ${before} MB of memory for a tenth of the input, and ${after} MB for all`);
}

try {
  const [tiny, tenth, full] = [generate(2, 1), generate(CLIENTS, 12), generate(CLIENTS, 120)];
  const [startUp, checking, reading] = medians(
    () => check(tiny).ms,
    () => check(full).ms,
    () => readMs(full),
  );
  console.log(
    `recordings: ${checking.toFixed(0)} ms, of which ${startUp.toFixed(0)} to start; ` +
      `reading takes ${reading.toFixed(0)} ms, so ${((checking - startUp) / reading).toFixed(2)} times that`,
  );
  compareMemory('recordings', tenth, full);

  const [least, small, large] = [tiny, generate(CSV_CLIENTS, 12), generate(CSV_CLIENTS, 120)].map(
    csvOf,
  );
  ['CSV of 19 columns', 'CSV of 5 columns'].forEach((kind, i) => {
    const [start, whole] = medians(
      () => check(least[i]).ms,
      () => check(large[i]).ms,
    );
    const megabytes = statSync(large[i]).size / 1e6;
    const [net, gross] = [whole - start, whole].map((ms) => ((1000 * megabytes) / ms).toFixed(0));
    console.log(`${kind}: ${megabytes.toFixed(0)} MB at ${net} MB/s, and ${gross} with start-up`);
    compareMemory(kind, small[i], large[i]);
  });
} finally {
  rmSync(folder, { recursive: true, force: true });
}
