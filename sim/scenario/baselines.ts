// What a scenario's baselines need of the rest of it.
import { baselineOf, hasServer } from '../baselines/architectures.js';
import type { Scenario } from './schema.js';
import { hasSectors, MAX_UNSECTORED } from './sectors.js';
import type { ScenarioSource } from './source.js';

export function checkBaselines(scenario: Scenario, source: ScenarioSource, purpose: string): void {
  const { peers, tracks, churn, network, baselines } = scenario;
  const refuse = (problem: string): never => {
    throw source.error(['baselines'], problem);
  };
  for (const name of baselines) {
    const { simulates, topology } = baselineOf(name)!;
    if (tracks && simulates)
      refuse(
        `${name} flies ships from their controls, and tracks have none; use central, trusted-referee or everyone`,
      );
    if (topology === 'direct' && churn)
      refuse(`${name} waits for every player, so its roster is fixed; leave out ${name} or churn`);
    if (purpose !== 'match') continue;
    if (topology === 'direct' && peers > MAX_UNSECTORED)
      refuse(
        `in ${name} all hear each other, which at most ${MAX_UNSECTORED} can; leave it out, or use fewer peers`,
      );
    if (topology === 'mesh' && hasServer(name) && hasSectors(scenario)) {
      const way =
        network.sectors === 'on' ? 'network.sectors: off' : `at most ${MAX_UNSECTORED} peers`;
      refuse(
        `a trusted referee listens in a match where all hear each other, and with sectors they do not; use central, or ${way}`,
      );
    }
  }
  checkServer(scenario, source);
}

function checkServer({ peers, baselines, server }: Scenario, source: ScenarioSource): void {
  if (server.proxies > 0 && !baselines.some((name) => baselineOf(name)?.topology === 'relay')) {
    throw source.error(
      ['server', 'proxies'],
      'proxies stand in front of the central server; add central to baselines',
    );
  }
  if (server.proxies > peers)
    throw source.error(['server', 'proxies'], `each proxy needs a client, so use at most ${peers}`);
  if (!baselines.some(hasServer) && (server.lie !== 'none' || server.crash)) {
    throw source.error(
      ['server', server.crash ? 'crash' : 'lie'],
      'only a baseline has a trusted node; add central, trusted-referee or authoritative to baselines',
    );
  }
}
