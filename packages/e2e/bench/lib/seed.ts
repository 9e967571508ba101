import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { replay } from '@blackbox/core/diagnosis/diagnosis';
import type { Fact } from '@blackbox/core/model/fact';
import { thresholdsWith } from '@blackbox/core/model/thresholds';
import type { ToolCall, ToolResult } from '@blackbox/core/model/tool';
import { endOf, newTurn, type Turn } from '@blackbox/core/model/turn';
import { NO_TOTALS, usageOf } from '@blackbox/core/model/usage';
import { type Database, openDatabase } from '@blackbox/core/store/database';
import { saveFact } from '@blackbox/core/store/facts';
import { type Session, saveSession } from '@blackbox/core/store/sessions';

const TURN_SPACING_MS = 10_000;
const PROGRAMS = ['rg', 'sed', 'npm test', 'git diff'];

/** Makes a data folder whose sessions follow one another up to now. The last is `session-0`. */
export function seedHome(home: string, sessions: number, turnsEach: number): void {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const database = openDatabase(join(home, 'blackbox.db'));
  const now = Date.now();
  for (let age = sessions - 1; age >= 0; age -= 1) {
    const id = `session-${age}`;
    const start = now - (age + 1) * turnsEach * TURN_SPACING_MS;
    const turns = Array.from({ length: turnsEach }, (_unused, index) => turnOf(id, start, index));
    storeSession(database, id, turns.flatMap(factsOf), age > 0);
  }
  database.close();
}

/** Diagnoses and stores the facts with the functions that the recorder uses. */
export function storeSession(
  database: Database,
  id: string,
  facts: Fact[],
  exited: boolean,
  project = '/projects/shop',
): void {
  const thresholds = thresholdsWith();
  const session: Session = {
    id,
    project,
    startedAt: facts[0]?.at ?? 0,
    visible: true,
    totals: NO_TOTALS,
    diagnosis: replay(facts, thresholds),
    inFlight: [],
    thresholds,
  };
  database.write(() => {
    saveSession(database, session, exited);
    for (const [order, fact] of facts.entries()) saveFact(database, id, fact, order);
  });
}

/** Each runs one command and reports both quota windows. The context grows for 100 turns, then starts again. */
function turnOf(session: string, start: number, index: number): Turn {
  const started_at = start + index * TURN_SPACING_MS;
  const input = 20_000 + (index % 100) * 1500;
  const call: ToolCall = {
    call_id: `call_${index}`,
    tool: 'exec_command',
    kind: 'command',
    program: PROGRAMS[index % PROGRAMS.length] ?? null,
    may_edit: false,
    argument_bytes: 80,
    hash: `call-${index}`,
  };
  return newTurn({
    id: started_at * 1000,
    session_id: session,
    thread_id: session,
    started_at,
    response_id: `resp_${'0'.repeat(40)}${index}`,
    transport: 'websocket',
    url: 'https://chatgpt.com/backend-api/codex/responses',
    status: 'completed',
    requested_model: 'gpt-5.5',
    served_model: 'gpt-5.5',
    usage: usageOf({ input, cached: input - 2000, output: 600, reasoning: 200 }),
    cost_usd: 0.05,
    context_window: 258_400,
    first_event_ms: 400,
    longest_silence_ms: 900,
    duration_ms: 6000,
    tool_calls: [call],
    quota: [300, 10_080].map((window_minutes) => ({
      limit: 'codex',
      window_minutes,
      used_percent: Math.floor(((index * 10) / window_minutes) % 60),
      resets_at: null,
    })),
  });
}

function factsOf(turn: Turn): Fact[] {
  const results = turn.tool_calls.map(
    ({ tool, kind, program, hash }): ToolResult => ({
      thread_id: turn.thread_id,
      source: 'rollout',
      tool,
      kind,
      program,
      call_hash: hash,
      output_hash: hash,
      may_edit: false,
      output_bytes: 4000,
      exit_code: 0,
      failed: false,
      start_failure: null,
      duration_ms: 3500,
    }),
  );
  return [
    { type: 'turn_started', at: turn.started_at, turn },
    { type: 'turn_ended', at: endOf(turn), turn },
    ...results.map((result): Fact => ({ type: 'tool_result', at: endOf(turn) + 3500, result })),
  ];
}
