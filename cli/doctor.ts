import { Command } from 'commander';
import { diagnose } from '../backends/diagnose.js';
import { drawDiagnosis } from '../report/doctor.js';
import { colorsFor } from '../report/terminal.js';

export function doctorCommand(): Command {
  return new Command('doctor')
    .description('which backends work here, and what to install for the others')
    .option('--json', 'print one JSON document')
    .action(async ({ json }: { json?: boolean }) => {
      const diagnosis = await diagnose();
      console.log(
        json
          ? JSON.stringify(diagnosis, null, 2)
          : drawDiagnosis(diagnosis, colorsFor(process.stdout)),
      );
    });
}
