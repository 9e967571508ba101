import type { Policy } from '../guard/policy.ts';
import { NO_FILE } from '../home/files.ts';
import { type Thresholds, thresholdsWith } from '../model/thresholds.ts';
import type { Database } from './database.ts';

/** The part of `config.toml` that decisions rest on. It is stored so that every reader judges by the same, and quickly. */
export interface JudgingSettings {
  /** Of the file that these were read from. */
  stamp: string;
  thresholds?: Partial<Thresholds>;
  guard?: Policy;
}

export function saveSettings(database: Database, { stamp, thresholds, guard }: JudgingSettings): void {
  database.run(
    "INSERT OR REPLACE INTO settings VALUES ('judging', ?)",
    JSON.stringify({ stamp, thresholds, guard }),
  );
}

export function storedSettings(database: Database): JudgingSettings {
  return (
    database.records<JudgingSettings>("SELECT record FROM settings WHERE name = 'judging'")[0] ?? {
      stamp: NO_FILE,
    }
  );
}

export function storedThresholds(database: Database): Thresholds {
  return thresholdsWith(storedSettings(database).thresholds);
}

/** Where history was last read from, and which settings and version last looked for prices. */
interface HistorySettings {
  codex_home?: string;
  priced_by?: string;
}

export function storedHistorySettings(database: Database): HistorySettings {
  return database.records<HistorySettings>("SELECT record FROM settings WHERE name = 'history'")[0] ?? {};
}

export function saveHistorySettings(database: Database, settings: HistorySettings): void {
  database.run("INSERT OR REPLACE INTO settings VALUES ('history', ?)", JSON.stringify(settings));
}
