import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, it } from 'vitest';
import { fileStore, InputError } from '../../dist/index.js';
import { scratch } from '../support/files.js';

const WORDS = 16_384;

/** A process that keeps writing a rising number all over one entry, and prints each once it is safe. */
async function writer(context, folder) {
  const program = `import { fileStore } from './dist/embed/stores/file.js';
    const store = await fileStore(process.argv[1]);
    try {
      for (let n = 1; ; console.log(n++))
        await store.set('match/count', new Uint8Array(new Int32Array(${WORDS}).fill(n).buffer));
    } catch (error) {
      console.log(error.message);
    }
    await store.close();`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', program, folder]);
  context.onTestFinished(() => void child.kill('SIGKILL'));
  const [printed, lines] = [[], createInterface(child.stdout)];
  const ended = once(lines, 'close');
  lines.on('line', (line) => printed.push(line));
  while (printed.length < 5) await once(lines, 'line');
  return { child, printed, ended };
}

describe.concurrent('fileStore', () => {
  it('keeps any key apart from any other, in the order of the calls, for its user alone', async () => {
    const folder = join(scratch, 'keys', 'deep');
    const keys = ['m/a', 'm/A', 'm%2Fa', 'm/a/b', '../out', '.', '', 'store.lock', 'é *'];
    const store = await fileStore(folder);
    writeFileSync(join(folder, 'notes.txt'), 'not an entry', { mode: 0o600 });
    const calls = [
      ...keys.flatMap((key, i) => [0, i].map((byte) => store.set(key, Uint8Array.of(byte)))),
      store.set('gone', Uint8Array.of(1)),
      store.delete('gone'),
      store.delete('never there'),
    ];
    await Promise.all([store.close(), ...calls]);
    await expect(store.set('late', Uint8Array.of(1))).rejects.toThrow('this store is closed');
    await store.close();

    const names = readdirSync(folder);
    expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(keys.length + 1);
    for (const name of ['.', ...names]) expect(statSync(join(folder, name)).mode & 0o77).toBe(0);
    const again = await fileStore(folder);
    expect(new Map(await again.entries())).toEqual(
      new Map(keys.map((key, i) => [key, Uint8Array.of(i)])),
    );
    await again.close();
  });

  it('is refused while it is open', async () => {
    const folder = join(scratch, 'held');
    const store = await fileStore(folder);
    const refusal = await fileStore(folder).catch((error) => error);
    expect(refusal).toBeInstanceOf(InputError);
    expect(refusal.message).toContain(`${folder}: this store is open already`);
    await store.set('still', Uint8Array.of(1));
    await store.close();
  });

  it("is another process's until that is killed, and then holds whole what was written", async (context) => {
    const folder = join(scratch, 'killed');
    const { child, printed, ended } = await writer(context, folder);
    await expect(fileStore(folder)).rejects.toThrow('this store is open already');
    child.kill('SIGKILL');
    await ended;
    const store = await fileStore(folder);
    const [[key, bytes], ...others] = await store.entries();
    const words = new Int32Array(bytes.buffer);
    expect([key, others, words.length, new Set(words).size]).toEqual(['match/count', [], WORDS, 1]);
    expect(words[0]).toBeGreaterThanOrEqual(Number(printed.at(-1)));
    await store.close();
    expect(readdirSync(folder)).toHaveLength(1);
  });

  it('takes no more writes from a suspended process that it was taken from', async (context) => {
    const folder = join(scratch, 'suspended');
    const { child, printed, ended } = await writer(context, folder);
    child.kill('SIGSTOP');
    const store = await fileStore(folder);
    await store.set('match/count', Uint8Array.of(0));
    child.kill('SIGCONT');
    await ended;
    expect(printed.at(-1)).toContain('opened elsewhere while this process stalled');
    expect(await store.entries()).toEqual([['match/count', Uint8Array.of(0)]]);
    expect(readdirSync(folder)).toContain('store.lock');
    await store.close();
  });

  it('says what is wrong with its folder', async () => {
    const file = join(scratch, 'plain');
    writeFileSync(file, '');
    await expect(fileStore(file)).rejects.toThrow(`${file}: this is a file, not a folder`);
    await expect(fileStore()).rejects.toThrow('fileStore: this takes the path of a folder');
  });
});
