import type { StoredEvent } from '@blackbox/core/model/event';
import { formatCount, formatDollars, formatDuration, formatPercent } from '@blackbox/core/model/format';
import { toolLabel } from '@blackbox/core/model/tool';
import { paintOutcome, paintState } from '../output/state.ts';
import { type Colors, inert } from '../output/terminal.ts';

type Paint = (text: string) => string;
type Of<Type> = Extract<StoredEvent, { type: Type }>;

/** One event for people. `showSession` is for a stream that mixes sessions. */
export function eventLine(event: StoredEvent, showSession: boolean, colors: Colors): string {
  const [label, text, paint = String] = describe(event, colors);
  const time = new Date(event.at).toTimeString().slice(0, 8);
  const session = showSession
    ? ` ${inert(event.session_id ?? '')
        .slice(0, 13)
        .padEnd(13)}`
    : '';
  // Ids begin with a time, so it is their ends that tell threads apart.
  const thread =
    'thread_id' in event && event.thread_id !== event.session_id ? `[${event.thread_id.slice(-4)}] ` : '';
  return `${colors.dim(time + session)} ${paint(`${label.padEnd(8)} ${inert(thread + text)}`)}`;
}

function describe(event: StoredEvent, colors: Colors): [label: string, text: string, paint?: Paint] {
  switch (event.type) {
    case 'session_start':
      return ['session', `started${event.project ? ` in ${event.project}` : ''}`, colors.bold];
    case 'session_end':
      return ['session', parts('ended', event.verdict, event.cause), colors.bold];
    case 'turn_start':
      return [
        'request',
        parts(event.requested_model, event.purpose, event.retry_of !== null && 'a retry'),
        colors.dim,
      ];
    case 'turn_summary':
      return ['reply', turnSummary(event), event.status === 'completed' ? String : colors.yellow];
    case 'context':
      return ['context', contextUse(event), colors.dim];
    case 'model_fallback':
      return ['fallback', `asked for ${event.requested}, answered by ${event.served}`, colors.yellow];
    case 'tool_intent':
      return ['intent', toolLabel(event), colors.dim];
    case 'tool_result':
      return ['result', toolResult(event), event.failed ? colors.yellow : String];
    case 'action': {
      const { outcome, rule, action_id } = event;
      const text = parts(
        `${toolLabel(event)}: ${outcome}`,
        rule && `rule ${rule}`,
        outcome === 'ask' && `blackbox approve ${action_id}`,
      );
      return [
        'action',
        text,
        outcome === 'allow' ? colors.dim : (line) => paintOutcome(line, outcome, colors),
      ];
    }
    case 'finding': {
      const { cause, severity, active, summary } = event.finding;
      const paint: Paint =
        active && severity !== 'info' ? (text) => paintState(text, severity, colors) : String;
      return ['finding', `${cause} (${active ? severity : 'past'}): ${summary}`, paint];
    }
    case 'decision': {
      const text = event.cause ? `${event.state}: ${event.cause}. ${event.next_action}` : event.state;
      return ['state', text, (line) => colors.bold(paintState(line, event.state, colors))];
    }
    case 'postmortem_ready':
      return ['report', `blackbox postmortem ${event.session_id}`, colors.dim];
  }
}

function turnSummary({ status, cause, purpose, usage, cost_usd, duration_ms }: Of<'turn_summary'>): string {
  const cached =
    usage && usage.cached_input_tokens > 0
      ? ` (${formatPercent(usage.cached_input_tokens / usage.input_tokens)} of input cached)`
      : '';
  return parts(
    cause ? `${status} (${cause})` : status,
    purpose !== 'user' && purpose,
    usage ? `${formatCount(usage.total_tokens)} tokens${cached}` : status !== 'blocked' && 'usage unknown',
    cost_usd !== null && formatDollars(cost_usd),
    duration_ms !== null && formatDuration(duration_ms),
  );
}

function contextUse({ used_tokens, window_tokens, ratio }: Of<'context'>): string {
  if (ratio === null || window_tokens === null)
    return `${formatCount(used_tokens)} tokens, of an unknown window`;
  return `${formatPercent(ratio)} of ${formatCount(window_tokens)}`;
}

function toolResult(event: Of<'tool_result'>): string {
  return parts(
    `${toolLabel(event)} ${toolOutcome(event)}`,
    event.duration_ms !== null && formatDuration(event.duration_ms),
  );
}

function toolOutcome({ exit_code, failed }: Of<'tool_result'>): string {
  if (exit_code !== null) return `exited ${exit_code}`;
  if (failed === null) return 'returned';
  return failed ? 'failed' : 'succeeded';
}

function parts(...texts: (string | false | null)[]): string {
  return texts.filter(Boolean).join(' · ');
}
