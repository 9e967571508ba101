import {
  DIAGNOSIS_VERSION,
  type Diagnosis,
  NO_DIAGNOSIS,
  replay,
  type SessionSnapshot,
} from '../diagnosis/diagnosis.ts';
import type { Totals } from '../model/usage.ts';
import type { Database } from './database.ts';
import { factsOf, turnsInFlight } from './facts.ts';
import { storedThresholds } from './settings.ts';
import { loadStanding } from './standing.ts';
import { totalsIn } from './totals.ts';

export interface Session extends SessionSnapshot {
  project: string | null;
  startedAt: number;
  /** False while it has had only prewarms and background turns, as the TUI's title request has. */
  visible: boolean;
  /** Whether it has turns that are known only from Codex's files. */
  imported?: boolean;
  /** Set while it has exited with turns that its diagnosis lacks: `diagnosed()` brings it up to date. */
  undiagnosed?: boolean;
}

interface SessionFilter {
  project?: string;
  since?: number;
  liveOnly?: boolean;
}

interface Row extends Totals {
  id: string;
  project: string | null;
  started_at: number;
  last_at: number;
  visible: number;
  exited: number;
  imported: number;
  undiagnosed: number;
  diagnosis: string | null;
}

/** Totals are not written here: turns add to them. What an import has learnt of a live session stays. */
export function saveSession(database: Database, session: Session, exited: boolean): void {
  database.run(
    `INSERT INTO sessions (id, project, started_at, last_at, visible, exited, diagnosis) VALUES (?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET project = coalesce(excluded.project, project), visible = max(visible, excluded.visible),
       last_at = iif(imported, max(last_at, excluded.last_at), excluded.last_at),
       exited = excluded.exited, diagnosis = excluded.diagnosis`,
    ...[session.id, session.project, session.startedAt, session.diagnosis.activity.last_at],
    ...[Number(session.visible), Number(exited), JSON.stringify(session.diagnosis)],
  );
}

/** A session that has gone live meanwhile is the recorder's to write. */
export function saveDiagnosis(database: Database, id: string, diagnosis: Diagnosis): void {
  database.run(
    'UPDATE sessions SET diagnosis = ?, undiagnosed = 0 WHERE id = ? AND exited',
    JSON.stringify(diagnosis),
    id,
  );
}

export function loadSession(database: Database, id: string): Session | null {
  return database.read(() => {
    const row = database.get<Row>('SELECT * FROM sessions WHERE id = ?', id);
    return row ? sessionFrom(database, row) : null;
  });
}

export function unexitedSessionIds(database: Database): string[] {
  return database.all<{ id: string }>('SELECT id FROM sessions WHERE NOT exited').map(({ id }) => id);
}

/** The most recent first. Rows are read page by page, so stop as soon as you have enough. */
export function* listSessions(database: Database, filter: SessionFilter = {}): Generator<Session> {
  const sql = `
    SELECT * FROM sessions WHERE visible AND last_at >= @since AND (last_at, id) < (@last_at, @id)
      ${filter.project === undefined ? '' : 'AND project = @project'} ${filter.liveOnly ? 'AND NOT exited' : ''}
    ORDER BY last_at DESC, id DESC LIMIT 50`;
  let after = { last_at: Number.MAX_SAFE_INTEGER, id: '' };

  for (;;) {
    const rows = database.all<Row & typeof after>(sql, {
      project: filter.project,
      since: filter.since ?? 0,
      ...after,
    });
    for (const row of rows) yield sessionFrom(database, row);
    const last = rows.at(-1);
    if (!last) return;
    after = { last_at: last.last_at, id: last.id };
  }
}

function sessionFrom(database: Database, row: Row): Session {
  const thresholds = storedThresholds(database);
  const cached: Diagnosis | null = row.diagnosis === null ? null : JSON.parse(row.diagnosis);
  const known =
    cached?.version === DIAGNOSIS_VERSION ? cached : replay(factsOf(database, row.id), thresholds);
  const undiagnosed = row.undiagnosed === 1 && row.exited === 1;
  const diagnosis = undiagnosed && row.last_at > known.activity.last_at ? outlined(database, row) : known;
  return {
    id: row.id,
    project: row.project,
    startedAt: row.started_at,
    visible: row.visible === 1,
    imported: row.imported === 1,
    undiagnosed,
    totals: totalsIn(row),
    diagnosis,
    standing: loadStanding(database, row.id, diagnosis.activity),
    inFlight: turnsInFlight(database, row.id),
    thresholds,
  };
}

/** What the totals tell of a session whose latest turns are imported and not yet diagnosed. */
function outlined(database: Database, { id, last_at }: Row): Diagnosis {
  const sql =
    "SELECT model FROM buckets WHERE session_id = ? ORDER BY purpose = 'user' DESC, starts_at DESC LIMIT 1";
  const model = database.get<{ model: string }>(sql, id)?.model ?? null;
  return {
    ...NO_DIAGNOSIS,
    activity: { ...NO_DIAGNOSIS.activity, last_at, model, has_turns: true, imported: true },
  };
}
