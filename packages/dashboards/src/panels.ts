import * as bargauge from '@grafana/grafana-foundation-sdk/bargauge';
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as stat from '@grafana/grafana-foundation-sdk/stat';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';

export type Panel = stat.PanelBuilder | bargauge.PanelBuilder | timeseries.PanelBuilder;

interface Content {
  title: string;
  description: string;
  /** One query, or several by their legends. */
  query: string | Record<string, string>;
  legend?: string;
  /** One of Grafana's unit ids. */
  unit: string;
  /** Of 24 columns. */
  width: number;
  /** Shown in place of "No data". */
  whenEmpty?: string;
  /** The values from which it turns orange and red. */
  limits?: { orange?: number; red?: number };
  /** Fixed colours, by legend. */
  colours?: Record<string, string>;
}

export const DATA_SOURCE: common.DataSourceRef = { type: 'prometheus', uid: '$datasource' };

/** Sets `$__interval`, the step at which totals look for restarts: every scrape, in a range of six hours. */
const TOTAL_STEPS = 5000;
const GRAPH_POINTS = 300;

/** A figure, or a few side by side. */
export function card(content: Content): stat.PanelBuilder {
  return filled(new stat.PanelBuilder(), content, 'instant')
    .height(4)
    .graphMode(common.BigValueGraphMode.None)
    .colorMode(common.BigValueColorMode.Value)
    .reduceOptions(lastValue());
}

/** One bar for each value of a label. */
export function bars(content: Omit<Content, 'colours'> & { legend: string }): bargauge.PanelBuilder {
  // Grafana leaves a lone bar unnamed unless a display name is set.
  const name = content.legend.replaceAll(/{{(\w+)}}/g, (_, label) => `\${__field.labels.${label}}`);
  return filled(new bargauge.PanelBuilder(), content, 'instant')
    .min(0)
    .orientation(common.VizOrientation.Horizontal)
    .displayMode(common.BarGaugeDisplayMode.Basic)
    .reduceOptions(lastValue())
    .displayName(name);
}

export function graph(content: Content): timeseries.PanelBuilder {
  const legend = new common.VizLegendOptionsBuilder()
    .showLegend(true)
    .displayMode(common.LegendDisplayMode.List)
    .placement(common.LegendPlacement.Bottom);
  return (
    filled(new timeseries.PanelBuilder(), content, 'range')
      .min(0)
      .legend(legend)
      .colorScheme(new dashboard.FieldColorBuilder().mode(dashboard.FieldColorModeId.PaletteClassic))
      .fillOpacity(15)
      // A short run is a point or two, which a line alone would not draw.
      .showPoints(common.VisibilityMode.Always)
      .pointSize(3)
  );
}

export function stackedGraph(content: Content): timeseries.PanelBuilder {
  return graph(content).stacking(new common.StackingConfigBuilder().mode(common.StackingMode.Normal));
}

function filled<Kind extends Panel>(panel: Kind, content: Content, mode: 'instant' | 'range'): Kind {
  const { query, legend = content.title, whenEmpty = 'None', colours = {} } = content;
  panel
    .title(content.title)
    .description(content.description)
    .datasource(DATA_SOURCE)
    .maxDataPoints(mode === 'instant' ? TOTAL_STEPS : GRAPH_POINTS)
    .unit(content.unit)
    .noValue(whenEmpty)
    .thresholds(thresholds(content.limits))
    .span(content.width)
    .height(8);

  const queries = Object.entries(typeof query === 'string' ? { [legend]: query } : query);
  for (const [index, [name, expression]] of queries.entries()) {
    const target = new prometheus.DataqueryBuilder()
      .refId(String.fromCharCode('A'.charCodeAt(0) + index))
      .datasource(DATA_SOURCE)
      .editorMode(prometheus.QueryEditorMode.Code)
      .expr(expression)
      .legendFormat(name);
    panel.withTarget(target[mode]());
  }
  for (const [name, fixedColor] of Object.entries(colours)) {
    panel.withOverride({
      matcher: { id: 'byNames', options: { mode: 'include', names: [name] } },
      properties: [{ id: 'color', value: { mode: 'fixed', fixedColor } }],
    });
  }
  return panel;
}

function thresholds(limits: Content['limits']): dashboard.ThresholdsConfigBuilder {
  const steps = Object.entries(limits ?? {}).map(([color, value]) => ({ color, value }));
  return new dashboard.ThresholdsConfigBuilder()
    .mode(dashboard.ThresholdsMode.Absolute)
    .steps([{ color: limits ? 'green' : 'blue', value: null }, ...steps]);
}

function lastValue(): common.ReduceDataOptionsBuilder {
  return new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']);
}
