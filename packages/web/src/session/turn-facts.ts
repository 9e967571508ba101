import { STAGE_WORDS } from '@blackbox/core/diagnosis/detectors/stream-stalled';
import {
  formatBytes,
  formatCount,
  formatDollars,
  formatDuration,
  formatPercent,
} from '@blackbox/core/model/format';
import { toolLabel, workingCalls } from '@blackbox/core/model/tool';
import { contextFill, type Turn } from '@blackbox/core/model/turn';
import { evidenceText } from '@blackbox/core/postmortem/outline';
import { TOKEN_LOOKS } from '../parts/legend.tsx';
import { timeLabel } from '../parts/names.ts';
import type { FlightRecord } from './record.ts';

type Fact = [label: string, value: string];
type MaybeFact = [label: string, value: string | null | undefined];

const TRANSPORTS = { websocket: 'WebSocket', sse: 'SSE' };

/** All that is recorded of a turn, in groups. What is not known is left out. */
export function factsOf(turn: Turn, record: FlightRecord): [title: string, facts: Fact[]][] {
  const groups: [string, MaybeFact[]][] = [
    ['Error', errorFacts(turn)],
    ['Tokens', tokenFacts(turn)],
    ['Time', timeFacts(turn, record)],
    ['Tools', toolFacts(turn, record)],
    ['Request', requestFacts(turn)],
  ];
  return groups
    .map(([title, facts]): [string, Fact[]] => [
      title,
      facts.filter((fact): fact is Fact => Boolean(fact[1])),
    ])
    .filter(([, facts]) => facts.length > 0);
}

function errorFacts({ error, stage, transport }: Turn): MaybeFact[] {
  if (!error) return [];
  return [
    ['Cause', error.cause],
    ['Message', error.message],
    ['Code', error.code],
    ['HTTP status', known(error.http_status, String)],
    ['Ended', transport && STAGE_WORDS[stage]],
    ['Retry after', known(error.retry_at, timeLabel)],
    ['Evidence', evidenceText(error.evidence)],
  ];
}

function tokenFacts(turn: Turn): MaybeFact[] {
  const { usage, usage_flaw: flaw, cost_usd: cost } = turn;
  if (!usage)
    return [['Usage', turn.status === 'in_flight' ? 'not reported yet' : (flaw?.detail ?? 'unknown')]];
  return [
    ...TOKEN_LOOKS.map(({ label, countOf }): Fact => [label, formatCount(countOf(usage))]),
    ['Total', formatCount(usage.total_tokens)],
    ['Context', known(contextFill(turn), formatPercent)],
    ['Cost', known(cost, formatDollars) ?? 'unpriced'],
    ['Flaw', flaw?.detail],
  ];
}

function timeFacts(turn: Turn, { report }: FlightRecord): MaybeFact[] {
  const silence = turn.status === 'in_flight' ? (report.ended_at ?? 0) - turn.progress_at : null;
  return [
    ['Started', timeLabel(turn.started_at, 'medium')],
    ['First event', known(turn.first_event_ms, formatDuration)],
    silence === null
      ? ['Longest silence', known(turn.longest_silence_ms, formatDuration)]
      : ['Silent for', formatDuration(silence)],
    ['Duration', known(turn.duration_ms, formatDuration)],
  ];
}

function toolFacts({ id, tool_calls: calls }: Turn, { report }: FlightRecord): MaybeFact[] {
  const span = report.tool_spans.find(({ turn_id }) => turn_id === id);
  const results = span
    ? report.tool_results.filter(({ thread_id, at }) => thread_id === span.thread_id && at >= span.started_at)
    : [];
  const facts = workingCalls(calls).map((call): Fact => {
    const result = results.find(({ call_hash }) => call_hash === call.hash);
    const parts = result && [
      known(result.exit_code, (code) => `exit ${code}`) ?? (result.failed && 'failed'),
      result.start_failure,
      known(result.duration_ms, formatDuration),
      `${formatBytes(result.output_bytes)} of output`,
    ];
    return [toolLabel(call), parts?.filter(Boolean).join(' · ') ?? 'called'];
  });
  return [...facts, ['Waited for', span && formatDuration(span.ended_at - span.started_at)]];
}

function requestFacts(turn: Turn): MaybeFact[] {
  const { requested_model: requested, served_model: served, prefix } = turn;
  return [
    ['Model', requested ?? served],
    ['Served by', requested !== null && served !== requested ? served : null],
    ['Effort', turn.reasoning_effort],
    ['Transport', turn.transport ? TRANSPORTS[turn.transport] : "unknown: read from Codex's session file"],
    ['Size', known(turn.request_bytes, formatBytes)],
    ['Prompt prefix', prefix && (prefix === 'intact' ? prefix : `changed at ${prefix}`)],
    ['Not inspected', turn.uninspected],
    ['URL', turn.url],
    ['Response id', turn.response_id],
    ['Request id', turn.request_id],
  ];
}

function known(value: number | null, format: (value: number) => string): string | null {
  return value === null ? null : format(value);
}
