// This module loads the plotting library, which is slow, so import it only to write a report.
export { runReport } from './run/report.js';
export { sweepFiles } from './sweep/report.js';
