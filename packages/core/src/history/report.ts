import { addTotals, NO_TOTALS, type Totals } from '../model/usage.ts';

export interface ImportReport {
  files: number;
  /** Those that were new or had changed. */
  files_read: number;
  /** The sessions that gained turns. */
  session_ids: string[];
  /** Of the turns that were added. */
  totals: Totals;
  /** Turns in the files read that the recorder had seen too. */
  already_recorded: number;
  /** Of those, the ones whose usage the recorder lacked. */
  recovered: number;
  /** What could not be read, in sentences. */
  problems: string[];
}

export const NO_REPORT: ImportReport = {
  files: 0,
  files_read: 0,
  session_ids: [],
  totals: NO_TOTALS,
  already_recorded: 0,
  recovered: 0,
  problems: [],
};

export function addReports(one: ImportReport, other: ImportReport): ImportReport {
  return {
    files: one.files + other.files,
    files_read: one.files_read + other.files_read,
    session_ids: [...new Set([...one.session_ids, ...other.session_ids])],
    totals: addTotals(one.totals, other.totals),
    already_recorded: one.already_recorded + other.already_recorded,
    recovered: one.recovered + other.recovered,
    problems: [...one.problems, ...other.problems],
  };
}
