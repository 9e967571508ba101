const TOTALS_COLUMNS = `
  turns INTEGER NOT NULL DEFAULT 0,
  turns_without_usage INTEGER NOT NULL DEFAULT 0,
  input_tokens INTEGER NOT NULL DEFAULT 0,
  cached_input_tokens INTEGER NOT NULL DEFAULT 0,
  uncached_input_tokens INTEGER NOT NULL DEFAULT 0,
  cache_write_tokens INTEGER NOT NULL DEFAULT 0,
  output_tokens INTEGER NOT NULL DEFAULT 0,
  reasoning_output_tokens INTEGER NOT NULL DEFAULT 0,
  total_tokens INTEGER NOT NULL DEFAULT 0,
  cost_usd REAL,
  unpriced_turns INTEGER NOT NULL DEFAULT 0`;

/**
 * Entry N takes a database from format N to N + 1; `user_version` holds the format. A released entry never
 * changes. Times are epoch milliseconds. A `record` column holds the JSON of the type named beside it,
 * and the other columns repeat what queries search by.
 */
export const MIGRATIONS: string[] = [
  `
  CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    project TEXT,
    started_at INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    visible INTEGER NOT NULL, -- 0 while it has had only prewarms and background turns
    exited INTEGER NOT NULL,
    diagnosis TEXT, -- Diagnosis
    imported INTEGER NOT NULL DEFAULT 0, -- whether it has turns that are known only from Codex's files
    undiagnosed INTEGER NOT NULL DEFAULT 0, -- whether it has gained or amended turns that its diagnosis lacks
    pruned_from INTEGER,
    pruned_until INTEGER,
    pruned_turns INTEGER NOT NULL DEFAULT 0,
    ${TOTALS_COLUMNS}
  );
  CREATE INDEX sessions_by_recency ON sessions (last_at) WHERE visible;
  CREATE INDEX sessions_by_project ON sessions (project, last_at) WHERE visible;
  CREATE INDEX sessions_live ON sessions (id) WHERE NOT exited;

  CREATE TABLE turns (
    id INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL,
    in_flight INTEGER NOT NULL,
    start_order INTEGER NOT NULL, -- where its start and its end stand among the session's facts
    end_order INTEGER,
    record TEXT NOT NULL -- Turn
  );
  CREATE INDEX turns_by_session ON turns (session_id);
  CREATE INDEX turns_in_flight ON turns (session_id) WHERE in_flight;

  CREATE TABLE facts (
    session_id TEXT NOT NULL,
    fact_order INTEGER NOT NULL,
    record TEXT NOT NULL -- SideFact
  );
  CREATE INDEX facts_by_session ON facts (session_id);

  CREATE TABLE buckets (
    starts_at INTEGER NOT NULL, -- a quarter of an hour, which every time zone can cut
    session_id TEXT NOT NULL,
    model TEXT NOT NULL,
    purpose TEXT NOT NULL,
    imported INTEGER NOT NULL,
    project TEXT, -- its session's, repeated so that sums need no join and outlive the session
    ${TOTALS_COLUMNS},
    samples TEXT NOT NULL DEFAULT '', -- three characters a turn, for percentiles: see usage/samples.ts
    PRIMARY KEY (starts_at, session_id, model, purpose, imported)
  ) WITHOUT ROWID;
  CREATE INDEX buckets_by_session ON buckets (session_id);

  CREATE TABLE tallies (
    kind TEXT NOT NULL, -- Tallied
    starts_at INTEGER NOT NULL, -- as in buckets
    session_id TEXT NOT NULL,
    model TEXT NOT NULL,
    key TEXT NOT NULL,
    project TEXT,
    count INTEGER NOT NULL,
    PRIMARY KEY (kind, starts_at, session_id, model, key)
  ) WITHOUT ROWID;

  CREATE TABLE quota (
    limit_name TEXT NOT NULL,
    window_minutes INTEGER NOT NULL,
    at INTEGER NOT NULL,
    used_percent REAL NOT NULL,
    resets_at INTEGER,
    PRIMARY KEY (limit_name, window_minutes, at)
  ) WITHOUT ROWID;

  CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    session_id TEXT,
    started_at INTEGER NOT NULL,
    verdict TEXT,
    record TEXT NOT NULL -- Run
  );
  CREATE INDEX runs_by_recency ON runs (started_at);
  CREATE INDEX runs_live ON runs (id) WHERE verdict IS NULL;

  CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused, since readers keep it as their cursor
    session_id TEXT,
    record TEXT NOT NULL -- NewEvent
  );
  CREATE INDEX events_by_session ON events (session_id);

  CREATE TABLE session_files (path TEXT PRIMARY KEY, stamp TEXT, session_id TEXT NOT NULL) WITHOUT ROWID;
  CREATE INDEX session_files_by_session ON session_files (session_id);

  CREATE TABLE intakes ( -- the turns that one import took from one file
    id INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL,
    thread_id TEXT NOT NULL,
    listed INTEGER NOT NULL, -- whether they have rows in turns yet
    thread TEXT NOT NULL, -- FileThread
    record TEXT NOT NULL -- Packed[]
  );
  CREATE INDEX intakes_by_session ON intakes (session_id);
  CREATE INDEX intakes_by_thread ON intakes (thread_id);

  CREATE TABLE audit (
    number INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL,
    record TEXT NOT NULL, -- AuditEntry
    hash TEXT NOT NULL
  );
  CREATE INDEX audit_by_session ON audit (session_id);

  CREATE TABLE settings (name TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
  `,
];
