import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { checkGame, loadScenario, runScenario, verifyProof } from 'scrutineer';
import game from './kart.mjs';

/** @param {string} name */
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

test('the game plays the same every time', async () => {
  const { checks } = await checkGame(beside('kart.mjs'));
  const failed = checks.filter(({ outcome }) => outcome === 'failed');
  assert.deepEqual(failed, []);
});

test('every cheater is convicted, with a proof, and nobody else', async () => {
  const { result, proofs } = await runScenario(loadScenario(beside('kart.yaml')));
  assert.equal(result.metrics.detection_rate, 1);
  assert.equal(result.metrics.false_convictions, 0);
  assert.ok(proofs.length > 0 && proofs.every((proof) => verifyProof(proof, { game }).valid));
});
