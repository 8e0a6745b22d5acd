/** Consecutive rows of a file, as text. */
export interface RowBatch {
  rows: string[][];
  /** The line on which each row starts. */
  lines: number[];
  /** The file ends here. */
  last: boolean;
  /** The last row has no line end, so it may have been cut off. */
  open: boolean;
}

/** What every format comes down to: named columns, and rows of cells. */
export interface Table {
  /** The headings, if there are any. */
  names?: string[];
  /** The line of the headings, or else of the first row. */
  line: number;
  width: number;
  /** Between cells; empty in JSON. */
  separator: string;
  /** Nothing but comments and `t x y z ...`, which the TUM layout defines as seconds and metres. */
  tum: boolean;
  firstRows: string[][];
  /** Without blank rows, comments and repeated headings. */
  batches: Iterator<RowBatch, void>;
}

export interface Column {
  index: number;
  /** As messages call it. */
  label: string;
  unit?: string;
  /** The unit comes from an option, and not from the heading. */
  unitIsGiven?: boolean;
}
