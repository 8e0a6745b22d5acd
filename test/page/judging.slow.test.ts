// A page that differed from Node on a finding or a signature would convict an honest peer.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLEAN } from '../../games/race/kernels/kernel.js';
import { loadScenario, runScenario } from '../../index.js';
import { complianceCases } from '../backends/compliance-cases.js';
import { SIGNATURES } from '../net/odd-signatures.js';
import { tabsOf } from './tabs.js';
import * as inNode from './vectors.js';

const newTab = tabsOf('judging');
let tab;
const call = async (context, ...args) =>
  (await (tab ??= newTab(context, { keep: true }))).call(...args);

/** Proofs of the first release, and the proofs and podiums of a race and of a module. */
async function evidence() {
  const files = ['plain', 'collisions', 'tracks'].flatMap((name) => {
    const folder = join('test/released/257012e', name, 'proofs');
    return readdirSync(folder).map((file) => JSON.parse(readFileSync(join(folder, file), 'utf8')));
  });
  const common = { peers: 4, duration: 4, network: { transport: 'virtual' } };
  const referees = { sample_rate: 1, backend: 'js' };
  for (const [game, cheat] of [
    [{}, 'teleport'],
    [{ module: 'hopper' }, 'phantom-coin'],
  ]) {
    const cheaters = [{ cheat, start: 1 }];
    const run = await runScenario(loadScenario({ ...common, referees, game, cheaters }));
    expect(run.proofs).not.toEqual([]);
    files.push(...run.proofs, run.podium);
  }
  return files;
}

/** With one letter of its evidence changed. */
function damaged(file, share) {
  const text = file.proof ?? file.chains[0].pages[0];
  const at = Math.floor(share * text.length);
  const changed = text.slice(0, at) + (text[at] === 'A' ? 'B' : 'A') + text.slice(at + 1);
  return JSON.parse(JSON.stringify(file).replace(text, changed));
}

describe('a page and Node', () => {
  it('give the same verdicts on odd signatures', async (context) => {
    const due = SIGNATURES.map(([, valid]) => valid);
    expect(await inNode.verdicts(SIGNATURES)).toEqual(due);
    expect(await call(context, 'verdicts', SIGNATURES)).toEqual(due);
  });

  it('hash and sign alike', async (context) => {
    expect(await call(context, 'hashesAndSignatures')).toEqual(await inNode.hashesAndSignatures());
    const judge = 'return ({ planes: { pz } }, i) => ({ bad: pz[i] < 0, evidence: pz[i] })';
    expect(await call(context, 'kernelHash', judge)).toEqual(await inNode.kernelHash(judge));
  });

  it("give the same findings, on the page's CPU and on its GPU", async (context) => {
    const due = await inNode.findings();
    const clean = due.filter(({ firstBad }) => firstBad === CLEAN).length;
    expect(Math.min(clean, due.length - clean)).toBeGreaterThan(200);
    expect(await call(context, 'findings')).toEqual(due);
    expect(await call(context, 'gpuFindings')).toEqual(due);
  });

  it('say the same of proofs and podiums, sound or damaged', async (context) => {
    const sound = await evidence();
    const files = [
      ...sound,
      ...sound.flatMap((file) => [0.1, 0.5, 0.9999].map((share) => damaged(file, share))),
    ];
    const due = await inNode.verifications(files);
    expect(due.map(({ valid }) => valid)).toEqual(files.map((_, i) => i < sound.length));
    expect(await call(context, 'verifications', files)).toEqual(due);
  });
});

describe("the page's shaders", () => {
  const inPage = (name) =>
    it(name, async (context) => {
      const assertions = JSON.parse(await call(context, 'comply', name, 0.3));
      expect(assertions).not.toEqual([]);
      for (const [actual, matcher, due] of assertions) expect(actual)[matcher](due);
    });
  inPage.each = (rows) => (name) => rows.forEach((row) => inPage(name.replace('%s', row[0])));
  complianceCases({ describe, it: inPage });
});
