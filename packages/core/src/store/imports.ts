import type { Brief } from '../history/brief.ts';
import type { Purpose, TurnError } from '../model/turn.ts';
import { addTotals, NO_TOTALS, type Totals, totalsOfTurn, usageOf } from '../model/usage.ts';
import type { FileThread } from '../rollout/thread.ts';
import type { Database } from './database.ts';
import { addToBucket, BUCKET_MS, placeOf, tally } from './totals.ts';

/** The turns that one import took from one file. */
export interface Intake {
  id: number;
  thread: FileThread;
  briefs: Brief[];
  /** Whether they have rows in `turns` yet. */
  isListed: boolean;
}

type Counts = [input: number, cached: number, cacheWrite: number, output: number, reasoning: number];
/** A `Brief` without its field names, which would be most of its bytes. */
type Packed = [
  at: number,
  responseId: string | null,
  model: string | null,
  purpose: Purpose,
  usage: Counts | null,
  cost: number | null,
  cachedCost: number | null,
  error: TurnError | null,
];

export function fileStamps(database: Database): Map<string, string | null> {
  const rows = database.all<{ path: string; stamp: string | null }>('SELECT path, stamp FROM session_files');
  return new Map(rows.map(({ path, stamp }) => [path, stamp]));
}

/** With no stamp, the file is read again by the next import. */
export function saveFileStamp(
  database: Database,
  path: string,
  stamp: string | null,
  sessionId: string,
): void {
  database.run('INSERT OR REPLACE INTO session_files VALUES (?, ?, ?)', path, stamp, sessionId);
}

export function filesOfSession(database: Database, sessionId: string): string[] {
  return database
    .all<{ path: string }>('SELECT path FROM session_files WHERE session_id = ?', sessionId)
    .map(({ path }) => path);
}

export function importedOf(database: Database, threadId: string): Brief[] {
  const intakes = database.records<Packed[]>('SELECT record FROM intakes WHERE thread_id = ?', threadId);
  return intakes.flat().map(unpack);
}

export function intakesOf(database: Database, sessionId: string): Intake[] {
  const rows = database.all<{ id: number; listed: number; thread: string; record: string }>(
    'SELECT id, listed, thread, record FROM intakes WHERE session_id = ? ORDER BY id',
    sessionId,
  );
  return rows.map(({ id, listed, thread, record }) => ({
    id,
    thread: JSON.parse(thread),
    briefs: JSON.parse(record).map(unpack),
    isListed: listed === 1,
  }));
}

export function updateIntake(database: Database, { id, briefs, isListed }: Intake): void {
  const record = JSON.stringify(briefs.map(pack));
  database.run('UPDATE intakes SET listed = ?, record = ? WHERE id = ?', Number(isListed), record, id);
}

/** Stores turns that only a file has, and counts them. Answers their totals. */
export function saveImported(
  database: Database,
  session: { id: string; project: string | null; visible: boolean },
  thread: FileThread,
  briefs: Brief[],
): Totals {
  const times = briefs.map(({ at }) => at).sort((one, other) => one - other);
  database.run(
    `INSERT INTO sessions (id, project, started_at, last_at, visible, exited, imported, undiagnosed) VALUES (?, ?, ?, ?, ?, 1, 1, 1)
     ON CONFLICT DO UPDATE SET project = coalesce(project, excluded.project), started_at = min(started_at, excluded.started_at),
       last_at = max(last_at, excluded.last_at), visible = max(visible, excluded.visible), imported = 1, undiagnosed = 1`,
    ...[session.id, session.project, times[0], times.at(-1), Number(session.visible)],
  );
  database.run(
    'INSERT INTO intakes (session_id, thread_id, listed, thread, record) VALUES (?, ?, 0, ?, ?)',
    ...[session.id, thread.id, JSON.stringify(thread), JSON.stringify(briefs.map(pack))],
  );

  for (const { error, model, at } of briefs)
    if (error) tally(database, placeOf(session.id, model, at), 'status', 'failed');
  return countImported(database, session.id, briefs, ({ usage, cost_usd }) => totalsOfTurn(usage, cost_usd));
}

/** Adds a share for each turn to the session and its buckets, with one write a bucket. Answers the sum. */
export function countImported(
  database: Database,
  sessionId: string,
  briefs: Brief[],
  shareOf: (brief: Brief) => Totals,
): Totals {
  const buckets = new Map<string, { first: Brief; totals: Totals }>();
  for (const brief of briefs) {
    const key = `${Math.floor(brief.at / BUCKET_MS)} ${brief.purpose} ${brief.model}`;
    const bucket = buckets.get(key);
    if (bucket) bucket.totals = addTotals(bucket.totals, shareOf(brief));
    else buckets.set(key, { first: brief, totals: shareOf(brief) });
  }

  let sum = NO_TOTALS;
  for (const { first, totals } of buckets.values()) {
    addToBucket(
      database,
      { ...placeOf(sessionId, first.model, first.at), purpose: first.purpose, imported: 1 },
      totals,
    );
    sum = addTotals(sum, totals);
  }
  return sum;
}

function pack({ at, response_id, model, purpose, usage, cost_usd, cached_cost_usd, error }: Brief): Packed {
  const counts: Counts | null = usage && [
    usage.input_tokens,
    usage.cached_input_tokens,
    usage.cache_write_tokens,
    usage.output_tokens,
    usage.reasoning_output_tokens,
  ];
  return [at, response_id, model, purpose, counts, cost_usd, cached_cost_usd, error];
}

function unpack([at, response_id, model, purpose, counts, cost_usd, cached_cost_usd, error]: Packed): Brief {
  const [input = 0, cached, cacheWrite, output = 0, reasoning] = counts ?? [];
  const usage = counts && usageOf({ input, cached, cacheWrite, output, reasoning });
  return { at, response_id, model, purpose, usage, cost_usd, cached_cost_usd, error };
}
