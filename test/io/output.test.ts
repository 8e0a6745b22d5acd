import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { Output } from '../../io/output.js';
import { contentsOf, folderWith } from '../support/folders.js';
import { needs } from '../support/needs.js';

const KIND = {
  command: '`paint`',
  files: [
    { name: 'index.txt', head: /^own/ },
    { folder: 'parts', name: /^part-\d+$/, head: /^own/, alongWith: 'index.txt' },
  ],
};
const EARLIER = { 'index.txt': 'own 1', 'parts/part-1': 'own 1', 'parts/part-2': 'own 1' };
const THEIRS = { 'notes.txt': 'theirs', 'parts/notes.txt': 'theirs' };
const NEW = { 'index.txt': 'own 2', 'parts/part-1': 'own 2' };

function drafted(folder, reads = []) {
  const output = new Output(folder, KIND, reads);
  for (const [name, text] of Object.entries(NEW)) output.write(name, text);
  return output;
}
const under = (name, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${name}/${path}`, text]));

it('replaces all of its earlier output and nothing else, and only once it is kept', () => {
  const folder = folderWith({ ...EARLIER, ...THEIRS });
  const output = drafted(folder);
  expect(contentsOf(folder)).toMatchObject(EARLIER);
  expect(output.keep(true)).toBe(folder);
  expect(contentsOf(folder)).toEqual({ ...NEW, ...THEIRS });
  expect(readdirSync(folder).toSorted()).toEqual(['index.txt', 'notes.txt', 'parts']);
});

it('keeps each incomplete output beside what was there', () => {
  const folder = folderWith(EARLIER);
  expect([1, 2].map(() => drafted(folder).keep(false))).toEqual(
    ['partial-1', 'partial-2'].map((name) => join(folder, name)),
  );
  expect(contentsOf(folder)).toEqual({
    ...EARLIER,
    ...under('partial-1', NEW),
    ...under('partial-2', NEW),
  });
});

it('puts an incomplete output in a folder that had none', () => {
  const folder = folderWith(THEIRS);
  expect(drafted(folder).keep(false)).toBe(folder);
  expect(contentsOf(folder)).toEqual({ ...NEW, ...THEIRS });
});

it.each([
  ['index.txt', { 'index.txt': 'theirs' }],
  ['part-7', { ...EARLIER, 'parts/part-7': 'theirs' }],
  ['part-1', { 'parts/part-1': 'own, but of another command' }],
  ['index.txt', { 'index.txt/inside': 'own' }],
])("refuses at once to replace somebody else's %s", (name, files) => {
  const folder = folderWith(files);
  expect(() => new Output(folder, KIND)).toThrow(`${name}: \`paint\` did not write this file`);
  expect(contentsOf(folder)).toEqual(files);
});

it('refuses to replace what it reads, by whatever path', () => {
  const folder = folderWith(EARLIER);
  const link = join(folderWith(), 'link');
  symlinkSync(join(folder, 'parts'), link, 'junction');
  for (const read of [`${folder}/parts/../parts/part-2`, join(link, 'part-2')])
    expect(() => new Output(folder, KIND, [read])).toThrow('part-2: `paint` reads this file');
});

it("loses neither its output nor a file of the user's that came meanwhile", () => {
  const folder = folderWith();
  const output = drafted(folder);
  writeFileSync(join(folder, 'index.txt'), 'theirs');
  expect(() => output.keep(true)).toThrow(/did not write this file.*is in .*partial-1$/);
  output.close();
  expect(contentsOf(folder)).toEqual({ 'index.txt': 'theirs', ...under('partial-1', NEW) });
});

it('keeps no part of a file whose writing failed', () => {
  const folder = folderWith(EARLIER);
  const output = new Output(folder, KIND);
  function* pieces() {
    yield 'own';
    throw new Error('broken');
  }
  expect(() => output.write('index.txt', pieces())).toThrow('broken');
  output.keep(false);
  expect(readdirSync(folder).toSorted()).toEqual(['index.txt', 'parts']);
  expect(contentsOf(folder)).toEqual(EARLIER);
});

it('clears the draft of a dead process, and leaves that of a live one', () => {
  const folder = folderWith();
  drafted(folder);
  const [draft] = readdirSync(folder);
  const live = drafted(folder);
  const { pid } = spawnSync(process.execPath, ['--version']);
  renameSync(join(folder, draft), join(folder, draft.replace(/\d+(?=-\w+$)/, pid)));
  new Output(folder, KIND);
  live.keep(true);
  expect(contentsOf(folder)).toEqual(NEW);
});

it('leaves the draft of another container, whose process it cannot see', () => {
  const folder = folderWith();
  drafted(folder);
  const [draft] = readdirSync(folder);
  const { pid } = spawnSync(process.execPath, ['--version']);
  const theirs = draft.replace(/\d+-\d+(?=-\w+$)/, `1-${pid}`);
  renameSync(join(folder, draft), join(folder, theirs));
  new Output(folder, KIND);
  expect(readdirSync(folder)).toEqual([theirs]);
});

it('follows a link to a folder on another disk', (context) => {
  const folder = folderWith();
  const apart = existsSync('/dev/shm') && statSync('/dev/shm').dev !== statSync(folder).dev;
  needs(context, apart, 'a second file system, at /dev/shm');
  const disk = mkdtempSync('/dev/shm/scrutineer-');
  onTestFinished(() => rmSync(disk, { recursive: true }));
  mkdirSync(join(disk, 'parts'));
  symlinkSync(join(disk, 'parts'), join(folder, 'parts'));
  drafted(folder).keep(true);
  expect(contentsOf(disk)).toEqual({ 'parts/part-1': 'own 2' });
});
