import { expect } from 'vitest';
import { checkKernel } from '../../../index.js';
import { plugInFile } from '../../support/plug-ins.js';

export const outcomes = ({ checks }) =>
  Object.fromEntries(checks.map(({ check, outcome }) => [check, outcome]));

/** By check, the detail of each that a plug-in with these changes fails. */
export async function failures(changes) {
  const report = await checkKernel(plugInFile(changes));
  const failed = report.checks.filter(({ outcome }) => outcome === 'failed');
  expect(report.passed).toBe(failed.length === 0);
  return Object.fromEntries(failed.map(({ check, detail }) => [check, detail]));
}
