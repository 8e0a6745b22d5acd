// Holds a game's shader to its `step`, tick by tick.
import { equals } from 'uint8arrays/equals';
import type { Bytes } from '../../protocol/crypto.js';
import type { Device } from '../device.js';
import type { CheckedEngine } from './checked-engine.js';
import { packInputs } from './encoding.js';
import { firstDifference } from './playthrough.js';
import { replay, type Script } from './replay.js';
import type { Shaded } from './shader.js';

/** Returns how many of the scripts the shader played. Throws if it played one otherwise than `step`. */
export async function compareShader(
  engine: CheckedEngine,
  device: Device,
  given: readonly Script[],
): Promise<number> {
  // A referee refuses a start that the game does, whatever a shader makes of it.
  const scripts = given.filter(
    ({ start, inputs }) => inputs.length > 0 && engine.claimOf(start) !== undefined,
  );
  const packed = scripts.map(({ inputs, ...script }) => ({
    ...script,
    ticks: inputs.length,
    inputs: packInputs(inputs),
  }));
  const resultOf = await engine.shader!.play(device, packed, 1);
  let played = 0;
  scripts.forEach((script, i) => {
    const shaded = resultOf(i);
    if (!shaded) return;
    const fault = faultOf(engine, script, shaded);
    if (fault) throw new Error(`for player ${script.player}, ${fault}`);
    played++;
  });
  return played;
}

function faultOf(engine: CheckedEngine, script: Script, shaded: Shaded): string | undefined {
  const due: Bytes[] = [script.start];
  const replayed = replay(engine, script, (playthrough) => due.push(playthrough.save()));
  if ('thrown' in replayed) engine.recover();
  const played = due.findIndex((saved, i) => i > 0 && !equals(saved, shaded.saved.get(i)!));
  if (played > 0) {
    const byte = firstDifference(due[played], shaded.saved.get(played)!);
    const from = `the state [${due[played - 1].join()}] and the input [${script.inputs[played - 1].join()}]`;
    return `the shader differs from step at tick ${script.tick + played}, in byte ${byte}, from ${from}`;
  }
  if ('thrown' in replayed)
    return `the game throws at tick ${replayed.tick}, and the shader does not decline`;
  const { scoreTick } = replayed.claim;
  if (scoreTick === shaded.scoreTick) return undefined;
  return `the score last changes at tick ${scoreTick}, and by the shader at ${shaded.scoreTick}`;
}
