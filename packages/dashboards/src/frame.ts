import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { DATA_SOURCE, type Panel } from './panels.ts';

export interface Row {
  title: string;
  panels: Panel[];
}

interface Outline {
  uid: string;
  title: string;
  description: string;
  /** The time range that it opens with, such as `1h`. */
  range: string;
  refresh: string;
  rows: Row[];
}

const TAG = 'codex-blackbox';

/** What both dashboards share: variables, a link to each other, and ids, which the SDK does not set. */
export function framed({ uid, title, description, range, refresh, rows }: Outline): dashboard.Dashboard {
  const builder = new dashboard.DashboardBuilder(title)
    .uid(uid)
    .description(description)
    .tags([TAG])
    .readonly()
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .time({ from: `now-${range}`, to: 'now' })
    .refresh(refresh)
    .link(
      new dashboard.DashboardLinkBuilder('Codex Blackbox')
        .type(dashboard.DashboardLinkType.Dashboards)
        .tags([TAG])
        .includeVars(true),
    )
    .withVariable(
      new dashboard.DatasourceVariableBuilder('datasource')
        .label('Data source')
        .type('prometheus')
        .current({ text: 'Prometheus', value: 'codex-blackbox-prometheus' }),
    )
    // Jobs are listed by name, or `up` would count every other target of a shared Prometheus.
    .withVariable(labelVariable('job', 'Job'))
    // `.*` also matches the series of a scrape job that sets no host.
    .withVariable(labelVariable('host', 'Host').allValue('.*'))
    .withVariable(labelVariable('instance', 'Instance').allValue('.*'));

  let id = 0;
  for (const row of rows) {
    builder.withRow(new dashboard.RowBuilder(row.title).id(++id));
    for (const panel of row.panels) builder.withPanel(panel.id(++id));
  }
  return builder.build();
}

function labelVariable(name: string, label: string): dashboard.QueryVariableBuilder {
  return new dashboard.QueryVariableBuilder(name)
    .label(label)
    .datasource(DATA_SOURCE)
    .query(`label_values(codex_blackbox_start_time_seconds, ${name})`)
    .refresh(dashboard.VariableRefresh.OnTimeRangeChanged)
    .sort(dashboard.VariableSort.AlphabeticalAsc)
    .multi(true)
    .includeAll(true)
    .current({ text: 'All', value: '$__all' });
}
