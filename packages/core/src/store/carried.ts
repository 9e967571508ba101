import { NO_TOTALS, type Totals } from '../model/usage.ts';
import type { Database } from './database.ts';

/** What budgets had counted in a database that was set aside. Reports leave it out, since an import brings it back. */
export interface Carried {
  day: { start: number; totals: Totals };
  sessions: [id: string, totals: Totals][];
}

const NOTHING_CARRIED: Carried = { day: { start: 0, totals: NO_TOTALS }, sessions: [] };

export function loadCarried(database: Database): Carried {
  return (
    database.records<Carried>("SELECT record FROM settings WHERE name = 'carried'")[0] ?? NOTHING_CARRIED
  );
}

export function saveCarried(database: Database, carried: Carried): void {
  database.run("INSERT OR REPLACE INTO settings VALUES ('carried', ?)", JSON.stringify(carried));
}
