// Checks a proof from nothing but its JSON, and then a copy that blames somebody else.
import { loadScenario, runScenario, verifyProof } from 'scrutineer';

const { proofs } = await runScenario(
  loadScenario({
    peers: 4,
    duration: '4 s',
    network: { transport: 'virtual' },
    referees: { sample_rate: '100%' },
    cheaters: [{ cheat: 'teleport', start: '2 s' }],
  }),
);
const received = JSON.parse(JSON.stringify(proofs[0]));

for (const proof of [received, { ...received, peer: received.peer + 1 }]) {
  const verification = verifyProof(proof);
  if (verification.valid) {
    const { convicts, offence, tick } = verification.file;
    console.log(`valid: ${convicts} signed a ${offence} at tick ${tick}`);
  } else console.log(`invalid: ${verification.reason}`);
}
