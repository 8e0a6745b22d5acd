import { Command } from 'commander';
import pc from 'picocolors';
import { diagnose } from '../backends/diagnose.js';
import { drawDiagnosis } from '../report/doctor.js';

export function doctorCommand(): Command {
  return new Command('doctor')
    .description('which backends work here, and what to install for the others')
    .option('--json', 'print one JSON document')
    .action(async ({ json }: { json?: boolean }) => {
      const diagnosis = await diagnose();
      const colors = pc.createColors(process.stdout.isTTY === true && pc.isColorSupported);
      console.log(json ? JSON.stringify(diagnosis, null, 2) : drawDiagnosis(diagnosis, colors));
    });
}
