import { setTimeout as sleep } from 'node:timers/promises';
import type { Home } from '../../home/paths.ts';
import { codeOf } from '../../model/errors.ts';
import { appendAuditRow, lastAuditRow } from '../../store/audit.ts';
import type { Database } from '../../store/database.ts';
import type { AuditEntry, AuditedDecision } from './entry.ts';
import { type Link, ORIGIN, Signer } from './signer.ts';

const MOST_TRIES = 100;
const PAUSE_MS = 50;

/** Unlike other records, a decision is not queued: its action waits until it is written. */
export async function appendDecision(
  database: Database,
  home: Home,
  decision: AuditedDecision,
): Promise<void> {
  const signer = Signer.find(home) ?? Signer.create(home);
  for (let tries = 1; ; tries += 1) {
    try {
      return signer.seal(database.write(() => append(database, signer, decision)));
    } catch (error) {
      if (tries === MOST_TRIES || !codeOf(error)?.startsWith('SQLITE_BUSY')) throw error;
      await sleep(PAUSE_MS);
    }
  }
}

function append(database: Database, signer: Signer, decision: AuditedDecision): Link {
  const head = headOf(lastAuditRow(database) ?? ORIGIN, signer.sealed());
  const entry: AuditEntry = { number: head.number + 1, ...decision, previous: head.hash };
  const record = JSON.stringify(entry);
  const link = { number: entry.number, hash: signer.hashOf('entry', record) };
  appendAuditRow(database, { ...link, session_id: entry.session_id, record });
  return link;
}

/** New entries must not mend a cut end or a lost seal: either stays as a break in the chain. */
function headOf(last: Link, sealed: Link | null): Link {
  if (sealed === null) return { number: last.number, hash: 'unsealed' };
  return sealed.number >= last.number ? sealed : last;
}
