export interface Section {
  title: string;
  notes: string[];
  table?: Table;
}

export interface Table {
  columns: { title: string; align?: 'right' }[];
  rows: Row[];
  /** Stands in for the rows that were left out, before the row with this index. */
  gap?: { before: number; text: string };
}

export interface Row {
  cells: string[];
  /** Its part of the whole, for a format that can draw it. */
  share?: number;
  /** Whether something went wrong in it. */
  flagged?: boolean;
}

export type Field<Item> = [title: string, cell: (item: Item) => string, align?: 'right'];

export function tableOf<Item>(
  fields: Field<Item>[],
  items: Item[],
  marksOf: (item: Item) => Omit<Row, 'cells'> = () => ({}),
): Table {
  return {
    columns: fields.map(([title, , align]) => ({ title, align })),
    rows: items.map((item) => ({ cells: fields.map(([, cell]) => cell(item)), ...marksOf(item) })),
  };
}

/** A dash for what is unknown, so that it is never taken for 0. */
export function orDash<Value>(value: Value | null | undefined, format: (value: Value) => string): string {
  return value === null || value === undefined ? '-' : format(value);
}
