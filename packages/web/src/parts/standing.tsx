import { formatName } from '@blackbox/core/model/format';
import type { Verdict } from '@blackbox/core/model/run';
import type { Outline } from '@blackbox/core/postmortem/outline';
import { toneOf } from '@blackbox/core/postmortem/outline';
import type { Outcome } from '@blackbox/core/postmortem/postmortem';
import { isSuccess } from '@blackbox/core/runs/verdict';
import { Icon } from './icon.tsx';
import { Prose } from './prose.tsx';

export type Tone = Outline['tone'];

export function toneStyle(tone: Tone): Record<string, string> {
  return { '--tone': `var(--${tone})` };
}

export function Badge({ tone, label }: { tone: Tone; label: string }) {
  return (
    <span class="badge" style={toneStyle(tone)}>
      <Icon name={tone} />
      {label}
    </span>
  );
}

function StateBadge({ state }: Pick<Outcome, 'state'>) {
  return <Badge tone={toneOf({ verdict: null, state })} label={formatName(state)} />;
}

/** How the run ended, whatever the session's state. */
function VerdictBadge({ verdict }: { verdict: Verdict }) {
  const tone = verdict === 'blocked' ? verdict : toneOf({ verdict, state: 'ended' });
  return <Badge tone={tone} label={formatName(verdict)} />;
}

/** The verdict, and the state where that adds to it: a run can complete and leave its session at Stop. */
export function Standing({ verdict, state }: Pick<Outcome, 'verdict' | 'state'>) {
  if (verdict === null) return <StateBadge state={state} />;
  const isImplied = state === 'ended' || state === verdict || (state === 'stop' && !isSuccess(verdict));
  return (
    <span class="badges">
      <VerdictBadge verdict={verdict} />
      {!isImplied && <StateBadge state={state} />}
    </span>
  );
}

/** What was seen, and what to do about it. */
export function Advice({
  summary,
  nextLabel = 'Next',
  nextAction,
}: {
  summary: string;
  nextLabel?: string;
  nextAction: string;
}) {
  return (
    <div class="advice">
      <p>
        <Prose text={summary} />
      </p>
      <p class="muted">
        <b>{nextLabel}</b> <Prose text={nextAction} />
      </p>
    </div>
  );
}
