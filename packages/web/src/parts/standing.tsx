import { formatName } from '@blackbox/core/model/format';
import type { Outline } from '@blackbox/core/postmortem/outline';
import { toneOf } from '@blackbox/core/postmortem/outline';
import type { Outcome } from '@blackbox/core/postmortem/postmortem';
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

/** A session's verdict or, until it has one, its state. */
export function Standing({ verdict, state }: Pick<Outcome, 'verdict' | 'state'>) {
  return <Badge tone={toneOf({ verdict, state })} label={formatName(verdict ?? state)} />;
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
