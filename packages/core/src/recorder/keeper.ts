import { existsSync, rmSync, writeFileSync } from 'node:fs';
import type { Home } from '../home/paths.ts';
import { damageNotices, isReportedDamaged, setAside } from '../store/damage.ts';
import { type Database, openForRecording } from '../store/database.ts';
import { isDamage, reasonOf } from '../store/faults.ts';
import { log } from './log.ts';

/** Keeps a database under the recorder: it replaces one that is damaged, and tries again one that could not be written. */
export class Keeper {
  readonly database: Database;
  readonly #home: Home;

  constructor(home: Home) {
    this.#home = home;
    this.database = openForRecording(home.database, { waits: true });
    this.database.keepCacheSmall();
  }

  /** Called once a second, with what keeps writes waiting. */
  mend(trouble: unknown): 'replaced' | 'reopened' | null {
    const { database } = this;
    const isDamaged = isDamage(database.fault ?? trouble) || isReportedDamaged(this.#home.database);
    if (isDamaged ? !this.#setAside() : database.fault === null) return null;

    database.reopen(() => openForRecording(this.#home.database, { waits: false }));
    database.stopWaitingForLocks();
    database.keepCacheSmall();
    if (isDamaged) return 'replaced';
    return database.fault === null ? 'reopened' : null;
  }

  /** For readers, which never ask the recorder. The file is empty, so that it fits on a full disk. */
  showStuck(isStuck: boolean): void {
    const { stuck } = this.#home;
    try {
      if (isStuck === existsSync(stuck)) return;
      if (isStuck) writeFileSync(stuck, '');
      else rmSync(stuck);
    } catch {
      // A reader sees for itself that the folder cannot be written.
    }
  }

  #setAside(): boolean {
    try {
      setAside(this.#home.database);
    } catch (error) {
      log(`Its database is damaged, and cannot be set aside: ${reasonOf(error)}.`);
      return false;
    }
    for (const notice of damageNotices(this.#home.folder)) log(notice);
    return true;
  }
}
