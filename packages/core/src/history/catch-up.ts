import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { stampOf } from '../home/files.ts';
import { homeAt } from '../home/paths.ts';
import type { Prices } from '../model/prices.ts';
import { VERSION } from '../model/version.ts';
import type { Database } from '../store/database.ts';
import { saveHistorySettings, storedHistorySettings } from '../store/settings.ts';
import { unpricedSessions } from '../store/totals.ts';
import { importFiles, type OnProgress } from './import.ts';
import { type Listing, listCodexHome } from './listing.ts';
import type { ImportReport } from './report.ts';

/** Brings the store up to date with session files and with the prices. `codexHome` is remembered for the dashboard. */
export async function catchUp(
  database: Database,
  listing: Listing,
  codexHome: string | null,
  onProgress: OnProgress,
): Promise<ImportReport> {
  const { config } = homeAt(dirname(database.path));
  // The checker of settings is slow to load, and most calls find nothing new.
  const prices = async (): Promise<Prices> =>
    existsSync(config) ? ((await import('../home/config.ts')).readConfigFile(config).prices ?? {}) : {};

  const before = storedHistorySettings(database);
  const after = { codex_home: codexHome ?? before.codex_home, priced_by: `${VERSION} ${stampOf(config)}` };
  if (after.priced_by !== before.priced_by && unpricedSessions(database).length > 0)
    (await import('./reprice.ts')).priceUnpriced(database, await prices());
  if (after.priced_by !== before.priced_by || after.codex_home !== before.codex_home)
    saveHistorySettings(database, after);
  return importFiles(database, listing, prices, onProgress);
}

/** With the Codex home that was last read, if one was. What cannot be read is left for `import` to report. */
export async function catchUpAgain(database: Database): Promise<void> {
  const { codex_home: home } = storedHistorySettings(database);
  if (home !== undefined) await catchUp(database, listCodexHome(home), home, () => {}).catch(() => {});
}
