/** Ctrl-C, a job's manager, and a terminal that closes. On each, a command keeps what it has and stops. */
export const STOP_SIGNALS: readonly NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];
