import type { Fact } from '../model/fact.ts';

import { endOf, newTurn, type Turn } from '../model/turn.ts';
import type { FileTurn } from '../rollout/file-turns.ts';
import { joinResults } from '../rollout/results.ts';
import type { FileThread } from '../rollout/thread.ts';
import { idlenessOf } from '../runs/verdict.ts';
import { NO_WORK, withResult, withTurn } from '../runs/work.ts';
import type { Intake } from '../store/imports.ts';
import { resultsOfCalls } from '../wire/tool-output.ts';
import type { Brief } from './brief.ts';

type Lookup = (thread: FileThread, brief: Brief) => FileTurn | undefined;

/** Imported turns as the facts that the recorder would have made of them, in order. Turns have no ids yet. */
export function factsOfIntakes(sessionId: string, intakes: Intake[], inFile: Lookup): Fact[] {
  const facts: Fact[] = [];
  const prompts: { from: number; until: number }[] = [];

  for (const { thread, briefs } of intakes) {
    let promptStart: number | null = null;
    let promptId: string | null = null;
    for (const brief of briefs) {
      const found = inFile(thread, brief);
      const turn = turnOf(sessionId, thread, brief, found);
      facts.push(...factsOfTurn(turn, found));

      if (promptStart === null || turn.prompt_id !== promptId) promptStart = turn.started_at;
      promptId = turn.prompt_id;
      if (thread.headless && found?.isLast) prompts.push({ from: promptStart, until: endOf(turn) });
    }
  }

  facts.sort((one, other) => one.at - other.at);
  const idleness = prompts.flatMap(({ from, until }) =>
    idlenessIn(
      facts.filter(({ at }) => at >= from && at <= until),
      until,
    ),
  );
  return [...facts, ...idleness].sort((one, other) => one.at - other.at);
}

/** With its file gone, a turn is only a point in time. */
function turnOf(sessionId: string, thread: FileThread, brief: Brief, found: FileTurn | undefined): Turn {
  const { at, model, error, ...counted } = brief;
  const conduct = found?.conduct;
  // An older Codex writes a turn's usage only after its tools have run.
  const endedAt = (brief.response_id === null ? conduct?.ended_at : null) ?? at;
  const startedAt = Math.min(conduct?.started_at ?? endedAt, endedAt);

  return newTurn({
    ...counted,
    id: 0,
    session_id: sessionId,
    thread_id: thread.id,
    parent_thread_id: thread.parent_id,
    depth: thread.depth,
    prompt_id: found?.prompt_id ?? null,
    self_prompted: conduct?.self_prompted ?? false,
    status: error ? 'failed' : 'completed',
    stage: 'mid_stream',
    requested_model: model,
    reasoning_effort: conduct?.reasoning_effort ?? null,
    context_window: conduct?.context_window ?? null,
    started_at: startedAt,
    progress_at: endedAt,
    duration_ms: conduct ? endedAt - startedAt : null,
    message_hash: conduct?.message_hash ?? null,
    tool_calls: conduct?.calls ?? [],
    quota: found?.quota ?? [],
    uninspected: conduct ? null : 'reply',
    error,
  });
}

function factsOfTurn(turn: Turn, found: FileTurn | undefined): Fact[] {
  const facts: Fact[] = [
    { type: 'turn_started', at: turn.started_at, turn },
    { type: 'turn_ended', at: endOf(turn), turn },
  ];
  const answers = found?.conduct.answers;
  if (!answers) return facts;

  const at = Math.max(answers.at, endOf(turn));
  for (const result of joinResults(
    answers.results,
    resultsOfCalls(turn.thread_id, turn.tool_calls, answers.outputs),
  ))
    facts.push({ type: 'tool_result', at, result: { ...result, source: 'rollout' } });
  return facts;
}

/** A `codex exec` that did no work, judged as a run is. `facts` are those of one prompt. */
function idlenessIn(facts: Fact[], at: number): Fact[] {
  let work = NO_WORK;
  for (const fact of facts) {
    if (fact.type === 'turn_ended') work = withTurn(work, fact.turn);
    if (fact.type === 'tool_result') work = withResult(work, fact.result);
  }
  const finding = work.completed_turns > 0 ? idlenessOf({ work, mode: 'headless' }, at) : null;
  return finding ? [{ type: 'observed', at, finding }] : [];
}
