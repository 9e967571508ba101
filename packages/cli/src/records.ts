import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { stampOf } from '@blackbox/core/home/files';
import { findHome } from '@blackbox/core/home/paths';
import { messageOf } from '@blackbox/core/model/errors';
import { recorderCaughtUp } from '@blackbox/core/recorder/heartbeat';
import { damageNotices } from '@blackbox/core/store/damage';
import { type Database, openForReading } from '@blackbox/core/store/database';
import { unexitedSessionIds } from '@blackbox/core/store/sessions';
import { saveSettings, storedSettings } from '@blackbox/core/store/settings';
import { say } from './output/terminal.ts';

/** Reports read SQLite directly, so they work while the recorder is down. */
export function openRecords(): Database {
  return openForReading(findHome().database);
}

/** For reports that show a decision: an edit to the policy counts at once, though no recorder has seen it. */
export async function openForDeciding(): Promise<Database> {
  const database = openRecords();
  const home = findHome();
  warnOfGaps(database);
  if (unexitedSessionIds(database).length > 0) await recorderCaughtUp(home);

  const { config } = home;
  const stamp = stampOf(config);
  if (stamp === storedSettings(database).stamp) return database;

  try {
    const { readConfigFile } = await import('@blackbox/core/home/config');
    saveSettings(database, { ...readConfigFile(config), stamp });
  } catch (error) {
    say(`Judging by the last valid settings. ${messageOf(error)}`);
  }
  return database;
}

/** A report that may lack records says so. */
export function warnOfGaps({ fault }: Database): void {
  const { folder, stuck } = findHome();
  if (fault) say(`The newest records may be missing. ${fault.message}`);
  else if (existsSync(stuck))
    say(
      'The newest records are missing: the recorder cannot write its database. `blackbox doctor` says why.',
    );
  for (const notice of damageNotices(folder)) say(notice);
}

/** A folder as the records name it. It may be gone by now. */
export function projectFolder(typed: string): string {
  return existsSync(typed) ? realpathSync(typed) : resolve(typed);
}
