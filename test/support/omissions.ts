import { relative } from 'node:path';

/** A reporter that ends a run by naming the slow files that it left out, and the tests that it skipped. */
export default class Omissions {
  onInit(vitest) {
    this.vitest = vitest;
  }

  async onTestRunEnd(modules) {
    const { projects } = this.vitest;
    if (!projects.some(({ name }) => name === 'slow')) {
      const chosen = (await Promise.all(projects.map(filesOf))).flat();
      const all = await filesOf(this.vitest.getRootProject());
      const leftOut = all.filter((file) => file.startsWith('test') && !chosen.includes(file));
      this.list('Left out, for `npm run test:all`', leftOut.sort());
    }
    // A test that a filter passed over has no note.
    const skipped = modules
      .flatMap(({ children }) => [...children.allTests('skipped')])
      .filter((test) => test.result().note);
    const lineFor = (test) =>
      `${relative('.', test.module.moduleId)} > ${test.fullName}: ${test.result().note}`;
    this.list('Skipped', skipped.map(lineFor).sort());
  }

  list(heading, lines) {
    if (lines.length > 0) this.vitest.logger.log(`${[`${heading}:`, ...lines].join('\n  ')}\n`);
  }
}

async function filesOf(project) {
  return (await project.globTestFiles()).testFiles.map((file) => relative('.', file));
}
