import { randomBytes } from 'node:crypto';
import { homedir } from 'node:os';
import type { Home } from '../../home/paths.ts';
import { type Action, type ActionOutcome, letsRun, textOf } from '../../model/action.ts';
import type { KeyedHash } from '../../privacy/keyed-hash.ts';
import { shortName } from '../../privacy/redact.ts';
import type { Ledger } from '../../recorder/ledger.ts';
import type { LiveRun } from '../../runs/live-run.ts';
import type { Database } from '../../store/database.ts';
import { allowancesOf } from '../allowance.ts';
import { appendDecision } from '../audit/append.ts';
import type { AuditedDecision } from '../audit/entry.ts';
import type { Judgement } from '../rules/judge.ts';
import { JudgeThread } from '../rules/judge-thread.ts';
import type { RuleSet } from '../rules/rule.ts';
import { type Ruling, rulingOn, unjudged } from '../rules/ruling.ts';
import type { HookAnswer } from './hook-protocol.ts';
import { SessionMemory } from './session-memory.ts';
import { type Ending, WaitingRoom } from './waiting-room.ts';

interface Surroundings {
  database: Database;
  ledger: Ledger;
  hash: KeyedHash;
  onFault(error: unknown): void;
}

/** One call of the hook. */
interface HookCall {
  runId: string;
  sessionId: string | null;
  action: Action;
  abandoned: AbortSignal;
  onWait(milliseconds: number): void;
}

interface Ruled {
  run: LiveRun;
  ruleSet: RuleSet;
  sessionIds: Set<string>;
  deciding: Set<Promise<HookAnswer>>;
  ended: AbortController;
}

const AFTER_ASKING: Partial<Record<ActionOutcome, string>> = {
  rejected: ' A person was asked, and said no.',
  expired: ' A person was asked, and did not answer in time.',
};

/** Decides the actions of the runs that have rules. */
export class ActionGate {
  readonly waitingRoom = new WaitingRoom();
  readonly #runs = new Map<string, Ruled>();
  readonly #memories = new Map<string, SessionMemory>();
  readonly #thread = new JudgeThread();
  readonly #home: Home;
  readonly #around: Surroundings;

  constructor(home: Home, surroundings: Surroundings) {
    this.#home = home;
    this.#around = surroundings;
  }

  guards(runId: string): boolean {
    return this.#runs.has(runId);
  }

  admit(run: LiveRun, ruleSet: RuleSet): void {
    if (this.guards(run.id)) return;
    const sessionIds = new Set(run.sessionIds);
    this.#runs.set(run.id, { run, ruleSet, sessionIds, deciding: new Set(), ended: new AbortController() });
    this.#thread.start();

    // What was waiting when an earlier recorder died can no longer be answered.
    const asks = [...run.sessionIds].flatMap((id) => [...this.#memoryOf(id).unanswered.values()]);
    for (const ask of asks.filter(({ run_id }) => run_id === run.id))
      this.#record({ ...ask, at: Date.now(), outcome: 'withdrawn' }).catch(this.#around.onFault);
  }

  /** Resolves once the run's last decision is in the log. */
  async dismiss(runId: string): Promise<void> {
    const ruled = this.#runs.get(runId);
    if (!ruled) return;
    this.#runs.delete(runId);
    ruled.ended.abort();
    await Promise.allSettled(ruled.deciding);
    for (const id of ruled.sessionIds) this.#memories.delete(id);
    if (this.#runs.size === 0) this.#thread.stop();
  }

  async decide(call: HookCall): Promise<HookAnswer> {
    const ruled = this.#runs.get(call.runId);
    if (!ruled) return { runs: false, reason: 'Its run has ended.' };
    const answer = this.#decide(call, ruled);
    ruled.deciding.add(answer);
    return answer.finally(() => ruled.deciding.delete(answer));
  }

  async #decide(call: HookCall, ruled: Ruled): Promise<HookAnswer> {
    const { action } = call;
    const { run, ruleSet } = ruled;
    const sessionId = this.#sessionIdOf(call, ruled);
    const memory = this.#memoryOf(sessionId);
    const session = memory.soFar(this.#around.ledger.session(sessionId));

    const places = { project: run.record.project, userHome: homedir(), dataFolder: this.#home.folder };
    const judged = await this.#thread.judge({ ruleSet, action, places, session }).catch(() => null);
    const rule = (): Ruling =>
      judged ? rulingOn(action, judged, ruleSet, memory.uses, Date.now()) : unjudged();

    let ruling = rule();
    let decision = this.#decisionOf(action, ruled, sessionId, ruling, judged);
    await this.#record(decision);
    if (ruling.outcome === 'ask') {
      const ending = await this.#ask(call, ruled, decision, ruling, judged);
      // Other actions may have used up a limit meanwhile.
      const again = rule();
      const isOver = ending.outcome === 'approved' && again.outcome === 'rate-limit';
      if (isOver) ruling = again;
      const { action_id } = decision;
      decision = { ...this.#decisionOf(action, ruled, sessionId, ruling, judged), ...ending, action_id };
      decision = { ...decision, outcome: isOver ? 'rate-limit' : ending.outcome, expires_at: null };
      await this.#record(decision);
    }

    if (letsRun(decision.outcome)) return { runs: true, input: ruling.redacts ? judged?.masked : undefined };
    const name = ruling.rule === null ? '' : `Rule ${ruling.rule}: `;
    return { runs: false, reason: name + ruling.reason + (AFTER_ASKING[decision.outcome] ?? '') };
  }

  /** A subagent's actions count towards its root session, which is the one that the run knows. */
  #sessionIdOf({ sessionId }: HookCall, { run, sessionIds }: Ruled): string {
    const isKnown = sessionId !== null && run.sessionIds.has(sessionId);
    const id = isKnown ? sessionId : (run.record.work.session_id ?? `unnamed-${run.id}`);
    sessionIds.add(id);
    return id;
  }

  #memoryOf(sessionId: string): SessionMemory {
    const memory = this.#memories.get(sessionId) ?? new SessionMemory(this.#around.database, sessionId);
    this.#memories.set(sessionId, memory);
    return memory;
  }

  #ask(
    call: HookCall,
    { run, ended }: Ruled,
    decision: AuditedDecision,
    { rule, reason, wait_ms }: Ruling,
    judged: Judgement | null,
  ): Promise<Ending> {
    const { action_id, tool, run_id, session_id, expires_at } = decision;
    const { action } = call;
    call.onWait(wait_ms ?? 0);
    run.noteAsk(decision);
    const shown = { folder: action.folder, text: judged?.shown ?? '', rule: rule ?? '', reason };
    return this.waitingRoom.wait(
      { action_id, tool, run_id, session_id, ...shown, expires_at: expires_at ?? 0 },
      AbortSignal.any([call.abandoned, ended.signal]),
    );
  }

  #decisionOf(
    action: Action,
    { run, ruleSet }: Ruled,
    sessionId: string,
    { outcome, rule, rules, program, wait_ms, redacts }: Ruling,
    judged: Judgement | null,
  ): AuditedDecision {
    const { ledger, hash } = this.#around;
    const session = ledger.session(sessionId);
    const text = textOf(action);
    const at = Date.now();
    return {
      at,
      action_id: randomBytes(4).toString('hex'),
      run_id: run.id,
      session_id: sessionId,
      tool: shortName(action.tool),
      program,
      outcome,
      rule,
      rules,
      expires_at: outcome === 'ask' ? at + (wait_ms ?? 0) : null,
      answered_by: null,
      redacted: redacts,
      policy_hash: ruleSet.hash,
      input_bytes: Buffer.byteLength(text),
      input_hash: hash(text),
      changes: judged?.changes.map(hash) ?? [],
      budget: {
        ...this.#memoryOf(sessionId).soFar(session),
        limits: allowancesOf(ledger.standingOf(session, run), session.diagnosis.activity, at),
      },
    };
  }

  async #record(decision: AuditedDecision): Promise<void> {
    const { database, ledger } = this.#around;
    const { at, session_id, action_id, tool, program, outcome, rule, expires_at } = decision;
    // Before anything is awaited, so that actions side by side cannot pass a limit together.
    this.#memories.get(session_id)?.note(decision);
    await appendDecision(database, this.#home, decision);
    const action = { action_id, tool, program, outcome, rule, expires_at };
    ledger.record(ledger.session(session_id), { type: 'action', at, action });
  }
}
