import type { OverviewView, UsageRow } from '@blackbox/core/api/views';
import {
  costLabel,
  formatCount,
  formatName,
  formatPercent,
  formatShortCount,
} from '@blackbox/core/model/format';
import { inert } from '@blackbox/core/model/inert';
import type { ComponentChildren } from 'preact';
import { TOKEN_LOOKS } from '../parts/legend.tsx';
import { Meter } from '../parts/meter.tsx';
import { projectLabel } from '../parts/names.ts';
import { Panel } from '../parts/panel.tsx';
import { Link, sessionHref } from '../shell/address.tsx';
import { hrefWith, projectLabelAmong } from './filters.tsx';
import { useFirstRows } from './first-rows.tsx';

interface TableProps {
  view: OverviewView;
  by: keyof OverviewView['usage'];
  title: string;
  nameOf(row: UsageRow): ComponentChildren;
}

export function Shares({ view }: { view: OverviewView }) {
  const model = ({ key }: UsageRow) => <Link href={hrefWith({ model: key })}>{inert(key)}</Link>;
  const project = ({ key }: UsageRow) => (
    <Link href={hrefWith({ project: key })} title={inert(key)}>
      {projectLabelAmong(key, view.choices.projects)}
    </Link>
  );
  const session = ({ key, project = null }: UsageRow) => (
    <Link href={sessionHref(key)} title={inert(key)}>
      {projectLabel(project)} <code class="muted">{inert(key).slice(0, 13)}</code>
    </Link>
  );
  return (
    <div class="pairs">
      <ShareTable view={view} by="model" title="By model" nameOf={model} />
      <ShareTable view={view} by="purpose" title="By purpose" nameOf={({ key }) => formatName(key)} />
      <ShareTable view={view} by="project" title="By project" nameOf={project} />
      <ShareTable view={view} by="session" title="Biggest sessions" nameOf={session} />
    </div>
  );
}

function ShareTable({ view, by, title, nameOf }: TableProps) {
  const { shown, toggle } = useFirstRows(view.usage[by]);
  return (
    <Panel title={title} controls={toggle} flush>
      <table class="ranking">
        <thead>
          <tr>
            <th>{formatName(by)}</th>
            <th class="number share-column">Share</th>
            <th class="number">Tokens</th>
            <th class="number">Cost</th>
            <th class="number wide-only">Turns</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => {
            const { totals } = row;
            const share = totals.total_tokens / (view.totals.total_tokens || 1);
            return (
              <tr key={row.key}>
                <td class="clipped">{nameOf(row)}</td>
                <td class="number">
                  <span class="share">
                    <Meter ratio={share} />
                    {formatPercent(share)}
                  </span>
                </td>
                <td class="number" title={kindsOf(row)}>
                  {formatShortCount(totals.total_tokens)}
                </td>
                <td class="number">{costLabel(totals)}</td>
                <td class="number wide-only">{formatCount(totals.turns)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </Panel>
  );
}

function kindsOf({ totals }: UsageRow): string {
  return TOKEN_LOOKS.map(({ label, countOf }) => `${label}: ${formatCount(countOf(totals))}`).join('\n');
}
