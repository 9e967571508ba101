import type { Home } from '../../home/paths.ts';
import { auditRowsAfter, countAuditRowsBefore, replaceAuditRows } from '../../store/audit.ts';
import type { Database } from '../../store/database.ts';
import { Signer } from './signer.ts';
import { BEFORE_ALL, faultsOf, prunedPart, ROWS_AT_ONCE } from './verify.ts';

/** Deletes the start of the log, in short steps. It checks what it deletes, so that pruning hides no tampering. */
export function* pruneAudit(database: Database, home: Home, before: number): Generator<void> {
  const step = (): void => {
    const count = Math.min(ROWS_AT_ONCE, countAuditRowsBefore(database, before));
    const signer = Signer.find(home) ?? Signer.create(home);
    let mark = prunedPart(database, signer);
    for (const row of auditRowsAfter(database, BEFORE_ALL, count)) {
      mark = { number: row.number, hash: row.hash, faults: mark.faults + faultsOf(row, mark, signer).length };
    }
    replaceAuditRows(database, mark.number, signer.signed('mark', mark));
  };
  for (let left = countAuditRowsBefore(database, before); left > 0; left -= ROWS_AT_ONCE) {
    database.write(step);
    yield;
  }
}
