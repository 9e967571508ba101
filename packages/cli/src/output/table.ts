import { alignedTable, type Column } from '@blackbox/core/model/table';
import { colorsFor, terminalWidth } from './terminal.ts';

export type { Column };

/** Aligned columns under dim titles, fitted to the terminal. */
export function table<Row>(columns: Column<Row>[], rows: Row[], colors = colorsFor(process.stdout)): string {
  return alignedTable(columns, rows, { width: terminalWidth(), paintTitle: colors.dim });
}
