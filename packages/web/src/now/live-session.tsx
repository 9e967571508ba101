import type { Allowance, LiveSessionView } from '@blackbox/core/api/views';
import type { ContextUse } from '@blackbox/core/model/decision';
import {
  costLabel,
  formatCount,
  formatDollars,
  formatPercent,
  formatShortCount,
  plural,
} from '@blackbox/core/model/format';
import { toneOf } from '@blackbox/core/postmortem/outline';
import type { ComponentChildren } from 'preact';
import { Activity } from '../parts/clock.tsx';
import { Meter } from '../parts/meter.tsx';
import { modelLabel, projectLabel } from '../parts/names.ts';
import { Advice, Standing, toneStyle } from '../parts/standing.tsx';
import { Link, sessionHref } from '../shell/address.tsx';

const AMOUNTS: Record<Allowance['unit'], (amount: number) => string> = {
  tokens: (amount) => `${formatShortCount(amount)} tokens`,
  dollars: formatDollars,
  turns: (amount) => plural(amount, 'turn'),
  ratio: formatPercent,
};

export function LiveSession({ session, receivedAt }: { session: LiveSessionView; receivedAt: number }) {
  const { cause, totals, budget, turns_in_flight: inFlight } = session;
  const project = projectLabel(session.project);
  return (
    <article class="panel live" style={toneStyle(toneOf(session))} aria-label={project}>
      <div class="live-who">
        <h2>
          <Link href={sessionHref(session.session_id)} class="cover clipped" title={session.session_id}>
            {project}
          </Link>
          <Standing {...session} />
          <span class="muted clipped">{modelLabel(session.model)}</span>
        </h2>
        <p>
          <Activity doing={session} receivedAt={receivedAt} />
          {inFlight > 1 && <span class="muted">· {formatCount(inFlight)} turns in flight</span>}
        </p>
      </div>
      <dl class="live-figures">
        <Context {...session.context} />
        <Figure
          label="Tokens"
          value={formatShortCount(totals.total_tokens)}
          note={plural(totals.turns, 'turn')}
        />
        <Figure label="Cost" value={costLabel(totals)} />
        <Budget allowances={budget} />
      </dl>
      {cause !== null && (
        <div class="outcome">
          <code>{cause}</code>
          <Advice summary={session.reason} nextAction={session.next_action} />
        </div>
      )}
    </article>
  );
}

function Context({ used_tokens: used, window_tokens: window, ratio }: ContextUse) {
  if (window === null || ratio === null)
    return <Figure label="Context" value={used > 0 ? formatShortCount(used) : '-'} />;
  const note = `${formatShortCount(used)} of ${formatShortCount(window)}`;
  return (
    <Figure label="Context" value={formatPercent(ratio)} note={note}>
      <Meter ratio={ratio} />
    </Figure>
  );
}

/** The limit that is nearest to its end. */
function Budget({ allowances: [nearest] }: { allowances: Allowance[] }) {
  if (!nearest) return <Figure label="Budget left" value="-" note="no limit" />;
  const { unit, left, limit, rule } = nearest;
  return (
    <Figure label="Budget left" value={AMOUNTS[unit](left)} note={rule}>
      <Meter ratio={left / limit} color="teal" />
    </Figure>
  );
}

interface FigureProps {
  label: string;
  value: string;
  note?: string;
  children?: ComponentChildren;
}

function Figure({ label, value, note, children }: FigureProps) {
  return (
    <div>
      <dt class="stat-label">{label}</dt>
      <dd class="clipped">
        <b>{value}</b> <span class="stat-note">{note}</span>
      </dd>
      {children && <dd>{children}</dd>}
    </div>
  );
}
