// It loads the plotting library, which is slow, so import it only when there is a report to write.
export { runReport } from './run/report.js';
export { sweepFiles } from './sweep/report.js';
