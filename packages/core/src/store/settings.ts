import { type Thresholds, thresholdsWith } from '../model/thresholds.ts';
import type { Database } from './database.ts';

// The recorder stores the thresholds that it judges by, so that every reader judges by the same ones.

export function saveThresholds(database: Database, overrides: Partial<Thresholds>): void {
  database.run("INSERT OR REPLACE INTO settings VALUES ('thresholds', ?)", JSON.stringify(overrides));
}

export function storedThresholds(database: Database): Thresholds {
  const [overrides] = database.records<Partial<Thresholds>>(
    "SELECT record FROM settings WHERE name = 'thresholds'",
  );
  return thresholdsWith(overrides);
}
