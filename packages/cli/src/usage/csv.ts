import type { UsageRow } from '@blackbox/core/api/views';
import { inert } from '@blackbox/core/model/inert';
import { TOTALS_FIELDS } from '@blackbox/core/model/usage';
import type { Grouping } from '@blackbox/core/usage/report';
import { stringify } from 'csv-stringify/sync';

/** An unknown cost is an empty cell. */
export function usageCsv(by: Grouping, rows: UsageRow[]): string {
  const names = by === 'session' ? [by, 'project'] : [by];
  const records = rows.map(({ key, project, totals }) => [
    ...[key, project ?? ''].slice(0, names.length).map(asText),
    ...TOTALS_FIELDS.map((field) => totals[field]),
  ]);
  return stringify([[...names, ...TOTALS_FIELDS], ...records], { escape_formulas: true, eof: false });
}

/** A spreadsheet may trim a cell, or split it at a semicolon, before it looks for a formula. */
function asText(name: string): string {
  return inert(name)
    .trim()
    .replace(/;(?=[\s"]*[=+@-])/g, ";'");
}
