// A kernel of your own: tries kernels/speed-limit.js, and then lets it alone referee a race.
import { fileURLToPath } from 'node:url';
import { checkKernel, loadKernel, loadScenario, runScenario, verifyProof } from 'scrutineer';

const module = fileURLToPath(new URL('kernels/speed-limit.js', import.meta.url));
const options = { speed: 200 };
console.log(`compliant: ${(await checkKernel(module, options)).passed}`);

const { result, proofs } = await runScenario(
  loadScenario({
    peers: 4,
    duration: '4 s',
    network: { transport: 'virtual' },
    referees: { sample_rate: '100%', kernels: [{ module, options }] },
    cheaters: [{ cheat: 'teleport', distance: '20 m' }],
  }),
);
console.log(`detection rate: ${result.metrics.detection_rate}`);

// A proof holds no code, so checking it takes the same module.
const verification = verifyProof(proofs[0], { kernels: [await loadKernel(module)] });
console.log(verification.valid ? verification.file.detail : verification.reason);
