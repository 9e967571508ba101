import { type ActionNote, letsRun } from '../../model/action.ts';
import { type Finding, finding } from '../../model/finding.ts';
import { formatCount, formatDuration, plural } from '../../model/format.ts';
import { toolLabel } from '../../model/tool.ts';
import type { Detector } from '../detector.ts';

type Noted = ActionNote & { at: number };

interface State {
  waiting: Noted[];
  denials: number;
  last_denied: Noted | null;
}

export const actionRules: Detector<State> = {
  initial: { waiting: [], denials: 0, last_denied: null },

  step(state, fact) {
    if (fact.type === 'run_ended' && state.waiting.length > 0) return { ...state, waiting: [] };
    if (fact.type !== 'action' || fact.action.outcome === 'allow') return state;

    const noted = { ...fact.action, at: fact.at };
    const waiting = state.waiting.filter(({ action_id }) => action_id !== noted.action_id);
    if (noted.outcome === 'ask') return { ...state, waiting: [...waiting, noted] };
    if (letsRun(noted.outcome) || noted.outcome === 'withdrawn') return { ...state, waiting };
    return { waiting, denials: state.denials + 1, last_denied: noted };
  },

  findings({ waiting, denials, last_denied }, { now }) {
    const [first, ...others] = waiting.filter(({ expires_at }) => now < (expires_at ?? 0));
    return [
      ...(first ? [waitingFinding(first, others.length, now)] : []),
      ...(last_denied ? [deniedFinding(last_denied, denials)] : []),
    ];
  },
};

function waitingFinding(action: Noted, others: number, now: number): Finding {
  const { action_id, rule, at, expires_at } = action;
  const left = formatDuration((expires_at ?? now) - now);
  const more = others > 0 ? ` ${formatCount(others)} more after it.` : '';
  return finding('action_waiting', {
    severity: 'careful',
    at,
    summary: `Action ${action_id}, \`${toolLabel(action)}\`, waits for approval by rule ${rule}: ${left} left.${more}`,
    next_action: `\`blackbox approve ${action_id}\` or \`blackbox reject ${action_id}\`.`,
    evidence: { action_id, rule, expires_at, waiting: others + 1 },
  });
}

function deniedFinding(action: Noted, denials: number): Finding {
  const { action_id, rule, outcome, at } = action;
  const why = rule === null ? 'which could not be judged' : `by rule ${rule}`;
  return finding('action_denied', {
    severity: 'info',
    active: false,
    at,
    summary: `Rules refused ${plural(denials, 'action')}; the last was \`${toolLabel(action)}\`, ${why}.`,
    evidence: { action_id, rule, outcome, denials },
  });
}
