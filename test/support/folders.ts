import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { scratch } from './files.js';

/** A new folder that holds these files, by their paths. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(scratch, 'folder-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Every file under a folder, hidden ones too, with its bytes as text. */
export function contentsOf(...path) {
  const folder = join(...path);
  const names = readdirSync(folder, { recursive: true }).filter((name) =>
    statSync(join(folder, name)).isFile(),
  );
  return Object.fromEntries(
    names.map((name) => [name.replaceAll('\\', '/'), readFileSync(join(folder, name), 'latin1')]),
  );
}

export const RELEASE = 'test/released/257012e';

/** A working folder, with a scenario, a log and these outputs of the release. */
export function released(...names) {
  const cwd = folderWith();
  for (const name of ['small.yaml', 'line.csv', ...names])
    cpSync(join(RELEASE, name), join(cwd, name), { recursive: true });
  return cwd;
}
