import type { DatasetOptions } from "../dataset.ts";
import type { Cells, Table } from "../table.ts";

/** A table that is ready to be read, with what its shape says about it. */
export interface Source {
  table: Table;
  /** Defaults, which the spec's options override. */
  options?: DatasetOptions;
  shape?: string;
  /** A derived column → where in the file it comes from. */
  origins?: Map<string, string>;
  labelledBy?: string;
}

/** A published layout that the usual column names do not cover. */
export interface Shape {
  name: string;
  /** The columns by which it is recognised. */
  signature: string[];
  options?: DatasetOptions;
  /** Field → the columns that `derive` makes it from. */
  origins?: Record<string, string>;
  /** Throws `BadRow`. */
  derive?(cells: Cells): Cells;
  labelledBy?(cells: Cells): string;
}
