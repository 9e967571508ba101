import stringWidth from 'string-width';
import { colorsFor, inert } from './terminal.ts';

export interface Column<Row> {
  title: string;
  cell(row: Row): string;
  align?: 'right';
  paint?(text: string, row: Row): string;
}

/** Aligned columns under dim titles. Cells are made inert here. */
export function table<Row>(columns: Column<Row>[], rows: Row[], colors = colorsFor(process.stdout)): string {
  const cells = rows.map((row) => columns.map((column) => inert(column.cell(row))));
  const widths = columns.map(({ title }, index) =>
    cells.reduce((widest, line) => Math.max(widest, stringWidth(line[index] ?? '')), title.length),
  );

  function line(texts: string[], paint: (text: string, column: Column<Row>) => string): string {
    const padded = columns.map((column, index) => {
      const text = texts[index] ?? '';
      const padding = ' '.repeat((widths[index] ?? 0) - stringWidth(text));
      return column.align === 'right' ? padding + paint(text, column) : paint(text, column) + padding;
    });
    return padded.join('  ').trimEnd();
  }

  return [
    line(
      columns.map(({ title }) => title),
      (text) => colors.dim(text),
    ),
    ...rows.map((row, index) =>
      line(cells[index] ?? [], (text, column) => column.paint?.(text, row) ?? text),
    ),
  ].join('\n');
}
