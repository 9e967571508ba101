import stringWidth from 'fast-string-width';
import { inert } from './inert.ts';

export interface Column<Row> {
  title: string;
  cell(row: Row): string;
  align?: 'right';
  paint?(text: string, row: Row): string;
  /** Longer cells are cut to this width. */
  widest?: number;
  /** Where the terminal is too narrow, the column with the lowest goes first. One with none always stays. */
  worth?: number;
}

interface Filled<Row> {
  column: Column<Row>;
  cells: string[];
  width: number;
}

interface Layout {
  /** `null` for no limit. */
  width: number | null;
  paintTitle(text: string): string;
}

const PLAIN: Layout = { width: null, paintTitle: (text) => text };
const GAP = '  ';

/** Aligned columns under their titles. Cells are made inert here. */
export function alignedTable<Row>(columns: Column<Row>[], rows: Row[], layout = PLAIN): string {
  const shown = fitting(
    columns.map((column) => fill(column, rows)),
    layout.width ?? Number.POSITIVE_INFINITY,
  );

  const titles = shown.map((filled) => pad(filled, filled.column.title, layout.paintTitle));
  const lines = rows.map((row, index) =>
    shown.map((filled) =>
      pad(filled, filled.cells[index] ?? '', (text) => filled.column.paint?.(text, row) ?? text),
    ),
  );
  return [titles, ...lines].map((line) => line.join(GAP).trimEnd()).join('\n');
}

function fill<Row>(column: Column<Row>, rows: Row[]): Filled<Row> {
  const cells = rows.map((row) => cut(inert(column.cell(row)), column.widest));
  const width = cells.reduce((widest, cell) => Math.max(widest, stringWidth(cell)), column.title.length);
  return { column, cells, width };
}

function cut(text: string, widest = Number.POSITIVE_INFINITY): string {
  if (stringWidth(text) <= widest) return text;
  const kept = [...text].slice(0, widest - 1);
  while (stringWidth(kept.join('')) >= widest) kept.pop();
  return `${kept.join('')}…`;
}

function fitting<Row>(all: Filled<Row>[], room: number): Filled<Row>[] {
  const needed = all.reduce((sum, { width }) => sum + width + GAP.length, -GAP.length);
  const worths = all.flatMap(({ column }) => column.worth ?? []);
  if (needed <= room || worths.length === 0) return all;

  const least = Math.min(...worths);
  return fitting(
    all.filter(({ column }) => column.worth !== least),
    room,
  );
}

function pad<Row>({ column, width }: Filled<Row>, text: string, paint: (text: string) => string): string {
  const padding = ' '.repeat(width - stringWidth(text));
  return column.align === 'right' ? padding + paint(text) : paint(text) + padding;
}
