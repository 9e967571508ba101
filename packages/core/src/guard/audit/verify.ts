import type { Home } from '../../home/paths.ts';
import { asObject, parseJson } from '../../model/json.ts';
import { type AuditRow, auditPruneMark, auditRowsAfter, lastAuditRow } from '../../store/audit.ts';
import type { Database } from '../../store/database.ts';
import { type Link, ORIGIN, type PruneMark, Signer } from './signer.ts';

interface Fault {
  kind: 'edited' | 'moved' | 'removed' | 'unchained' | 'cut' | 'unsealed';
  /** The entry at which it shows. */
  number: number;
  message: string;
}

interface Verification {
  entries: number;
  pruned: PruneMark;
  head: Link;
  faults: Fault[];
}

export const ROWS_AT_ONCE = 500;
export const BEFORE_ALL = Number.MIN_SAFE_INTEGER;

export function verifyAudit(database: Database, home: Home): Verification {
  const signer = Signer.find(home);
  // Read before the rows: the recorder seals after it writes, so the rows can then only be ahead.
  const sealed = signer?.sealed() ?? null;

  return database.read(() => {
    if (signer === null) return withoutKey(database, home);
    const pruned = prunedPart(database, signer);
    const faults: Fault[] = [];
    let head: Link = pruned;
    let entries = 0;
    for (const row of allRows(database)) {
      faults.push(...faultsOf(row, head, signer));
      head = { number: row.number, hash: row.hash };
      entries += 1;
    }
    return { entries, pruned, head, faults: [...faults, ...faultsOfEnd(head, sealed, home)] };
  });
}

/** A forged mark counts as none, so the entries that it stands for are missing. */
export function prunedPart(database: Database, signer: Signer): PruneMark {
  return signer.opened<PruneMark>('mark', auditPruneMark(database) ?? '') ?? ORIGIN;
}

export function faultsOf(row: AuditRow, before: Link, signer: Signer): Fault[] {
  const { number } = row;
  const fault = (kind: Fault['kind'], message: string): Fault[] => [{ kind, number, message }];
  const entry = asObject(parseJson(row.record));
  const gap =
    number > before.number + 1 ? fault('removed', `${span(before.number + 1, number - 1)} removed.`) : [];

  if (signer.hashOf('entry', row.record) !== row.hash || entry.session_id !== row.session_id)
    return [...gap, ...fault('edited', `Entry ${number} was edited.`)];
  if (entry.number !== number)
    return [...gap, ...fault('moved', `Entry ${entry.number} was moved to place ${number}.`)];
  if (gap.length > 0 || entry.previous === before.hash) return gap;
  return fault('unchained', `Entry ${number} does not follow from the one before it.`);
}

function faultsOfEnd(head: Link, sealed: Link | null, home: Home): Fault[] {
  const { number } = head;
  if (sealed === null) {
    const message = `${home.auditSeal} is missing or edited, so the end of the log may have been cut.`;
    return [{ kind: 'unsealed', number, message }];
  }
  if (sealed.number <= number) return [];
  return [{ kind: 'cut', number, message: `${span(number + 1, sealed.number)} cut from the end.` }];
}

function withoutKey(database: Database, home: Home): Verification {
  const isUnused = !lastAuditRow(database) && auditPruneMark(database) === null;
  const message = `${home.auditKey} is missing, so no entry can be checked.`;
  const faults: Fault[] = isUnused ? [] : [{ kind: 'unsealed', number: 0, message }];
  return { entries: 0, pruned: ORIGIN, head: ORIGIN, faults };
}

function* allRows(database: Database): Generator<AuditRow> {
  for (let after: number | undefined = BEFORE_ALL; after !== undefined; ) {
    const rows = auditRowsAfter(database, after, ROWS_AT_ONCE);
    yield* rows;
    after = rows.at(-1)?.number;
  }
}

function span(first: number, last: number): string {
  return first === last ? `Entry ${first} was` : `Entries ${first} to ${last} were`;
}
