// What the files of several commands have in common.

export function asJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** How a JSON file of ours starts: with its format, and then `key`. */
export function jsonHead(key: string): RegExp {
  return new RegExp(`^\\{\\s*"format": ?\\d+,\\s*"${key}":`);
}

export function reportHead(kind: 'run' | 'sweep'): RegExp {
  return new RegExp(`^<!doctype html>[^]*<title>[^<]* Scrutineer ${kind}</title>`);
}

/** How a plot from `svgOf` starts. */
export const PLOT_HEAD = /^<svg style="background: white; [^>]* class="plot-\w+">/;
