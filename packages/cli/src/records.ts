import { findHome } from '@blackbox/core/home/paths';
import { type Database, openForReading } from '@blackbox/core/store/database';

/** Reports read SQLite directly, so they work while the recorder is down. */
export function openRecords(): Database {
  return openForReading(findHome().database);
}
