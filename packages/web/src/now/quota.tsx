import type { QuotaWindow } from '@blackbox/core/api/views';
import { formatDuration, formatPercent } from '@blackbox/core/model/format';
import { inert } from '@blackbox/core/model/inert';
import { windowName } from '@blackbox/core/model/quota';
import { quotaName, quotaPace } from '@blackbox/core/usage/wording';
import { Meter } from '../parts/meter.tsx';
import { agoLabel, timeLabel } from '../parts/names.ts';
import { Panel } from '../parts/panel.tsx';

export function Quota({ windows, now }: { windows: QuotaWindow[]; now: number }) {
  const readAt = Math.max(...windows.map(({ at }) => at));
  return (
    <Panel title="Quota" note={`Last reported ${agoLabel(now - readAt)}`}>
      <ul class="quota">
        {windows.map((window) => (
          <Window key={quotaName(window)} window={window} now={now} />
        ))}
      </ul>
    </Panel>
  );
}

function Window({ window, now }: { window: QuotaWindow; now: number }) {
  const { limit, window_minutes: minutes, used_percent: used, resets_at: resetsAt } = window;
  const pace = quotaPace(window, now);
  return (
    <li>
      <p>
        <b>{formatPercent(used / 100)}</b>
        <span class="clipped">
          of the {windowName(minutes)} window of {inert(limit)}
        </span>
        {resetsAt !== null && (
          <span class="muted" title={timeLabel(resetsAt)}>
            resets in {formatDuration(resetsAt - now)}
          </span>
        )}
      </p>
      <Meter ratio={used / 100} />
      {pace && <div class="stat-note pace">Burn rate: {pace}</div>}
    </li>
  );
}
