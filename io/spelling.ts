// Names and numbers as people write them.

/** A plain decimal number. Unlike `Number`, it takes no blank, hexadecimal or infinity. */
export function parseNumber(text: string): number | undefined {
  const value = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : NaN;
  return Number.isFinite(value) ? value : undefined;
}

/** A name as it is compared: whatever its case, its width and the way its accents are stored. */
export function folded(name: string): string {
  return name.normalize('NFKC').trim().toLowerCase();
}

/** Without the straight or curly quotes around it. */
export function unquoted(text: string): string {
  return /^["“„«]([^"“”»]*)["”“»]$|^['‘‚]([^'‘’]*)['’‘]$/.exec(text)?.slice(1).join('') ?? text;
}

/** Digits, spaces and minus signs from any keyboard or word processor, in ASCII. */
export function plainDigits(text: string): string {
  return text.normalize('NFKC').replace(/[−–]/g, '-').trim();
}

/** Whether this is, say, 1,234: a thousand times more in some countries than in others. */
export function mayBeThousands(text: string): boolean {
  return /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/.test(text);
}

/** A number with this decimal mark, whose thousands may be set apart by spaces or the other mark. */
export function parseWritten(text: string, mark: '.' | ','): number | undefined {
  const [whole, ...fraction] = text.split(mark);
  const grouped = /^[-+]?[1-9]\d{0,2}([., '’])\d{3}(\1\d{3})*$/.test(whole);
  if (!grouped && whole.includes('.')) return undefined;
  return parseNumber([grouped ? whole.replace(/[., '’]/g, '') : whole, ...fraction].join('.'));
}
