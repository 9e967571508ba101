import {
  formatCost,
  formatCount,
  formatDuration,
  formatPercent,
  formatShortCount,
  plural,
} from '../../model/format.ts';
import type { TurnLimit } from '../history.ts';
import { type FindingEntry, type Outline, outlineOf } from '../outline.ts';
import type { Postmortem } from '../postmortem.ts';
import type { Row, Section, Table } from '../section.ts';
import { contextChart } from './context-chart.ts';
import { html, Markup, prose } from './markup.ts';
import { STYLE } from './style.ts';
import { timeline } from './timeline.ts';
import { tokensChart } from './tokens-chart.ts';

const LONG_TURN_TABLE: TurnLimit = { first: 100, last: 400 };
/** The facts that the tiles show instead. */
const IN_TILES = ['Duration', 'Tokens', 'Cost'];

/** One file that runs no script and makes no request. Its content security policy holds it to that. */
export function renderHtml(report: Postmortem): string {
  const outline = outlineOf(report, LONG_TURN_TABLE);
  const hasTurns = report.by_thread.length > 0;
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${outline.headline} · Blackbox postmortem</title>
      <style>${new Markup(STYLE)}</style>
    </head>
    <body>
      ${header(outline, hasTurns)}
      <main>
        ${hasTurns && tiles(report)}
        ${hasTurns && html`<section class="card">${timeline(report)}${contextChart(report)}${tokensChart(report)}</section>`}
        ${findings(outline.findings)}
        ${hasTurns && html`<div class="card spending">${outline.spending.map(section)}</div>`}
        ${resume(outline)}
        ${outline.history.map((part) => html`<div class="card">${section(part)}</div>`)}
      </main>
      <footer>Recorded by Codex Blackbox. This report holds no prompt, answer or tool output.</footer>
    </body>
    </html>
  `.source;
}

function header({ headline, tone, summary, nextAction, facts }: Outline, hasTiles: boolean): Markup {
  const items = facts
    .filter(([label]) => !hasTiles || !IN_TILES.includes(label))
    .map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`);
  return html`
    <header class="card ${tone}">
      <p class="eyebrow">Codex Blackbox postmortem</p>
      <h1>${headline}</h1>
      <p class="lead">${prose(summary)}</p>
      <p><b>Next:</b> ${prose(nextAction)}</p>
      ${items.length > 0 && html`<dl>${items}</dl>`}
    </header>`;
}

function tiles({ totals, time, lost, live }: Postmortem): Markup {
  const tile = (label: string, value: string, note: string): Markup =>
    html`<div class="card"><dt>${label}</dt><dd><b>${value}</b>${note}</dd></div>`;
  const cached = formatPercent(totals.cached_input_tokens / (totals.input_tokens || 1));
  const unknown =
    totals.turns_without_usage > 0 ? `, ${formatCount(totals.turns_without_usage)} usage unknown` : '';
  return html`
    <dl class="tiles">
      ${tile(live ? 'Duration so far' : 'Duration', formatDuration(time.total_ms), `${formatDuration(time.model_ms)} on the model`)}
      ${tile('Turns', formatCount(totals.turns), `${formatCount(lost.retries)} repeated${unknown}`)}
      ${tile('Tokens', formatShortCount(totals.total_tokens), `${cached} of input cached`)}
      ${tile('Cost', formatCost(totals), costNote(totals))}
    </dl>`;
}

function costNote({ cost_usd, unpriced_turns }: Postmortem['totals']): string {
  if (cost_usd === null) return unpriced_turns > 0 ? 'config.toml can set a price' : 'no usage was reported';
  return unpriced_turns > 0 ? `at API prices; ${plural(unpriced_turns, 'turn')} unpriced` : 'at API prices';
}

function findings(entries: FindingEntry[]): Markup | null {
  if (entries.length === 0) return null;
  const items = entries.map(
    ({ cause, severity, standing, summary, nextLabel, nextAction, evidence }, index) => html`
      <li id="finding-${index + 1}" class="${severity}">
        <span class="number">${index + 1}</span>
        <div>
          <h3>${cause} <small>${standing}</small></h3>
          <p>${prose(summary)}</p>
          <p><b>${nextLabel}:</b> ${prose(nextAction)}</p>
          ${evidence && html`<p class="evidence">${evidence}</p>`}
        </div>
      </li>`,
  );
  return html`<section class="card"><h2>Findings</h2><ol class="findings">${items}</ol></section>`;
}

function section({ title, notes, table }: Section): Markup {
  const paragraphs = notes.map((note) => html`<p>${note}</p>`);
  return html`<section><h2>${title}</h2>${paragraphs}${table && tableMarkup(table)}</section>\n`;
}

function tableMarkup({ columns, rows, gap }: Table): Markup {
  const titles = columns.map(({ title, align }) => html`<th class="${align}">${title}</th>`);
  const body = rows.map((row) => rowMarkup(row, columns));
  if (gap)
    body.splice(gap.before, 0, html`<tr class="gap"><td colspan="${columns.length}">${gap.text}</td></tr>`);
  return html`<div class="scroll"><table><thead><tr>${titles}</tr></thead><tbody>${body}</tbody></table></div>`;
}

function rowMarkup({ cells, share, flagged }: Row, columns: Table['columns']): Markup {
  const data = cells.map((cell, index) => {
    const column = columns[index];
    if (column?.title !== 'Share') return html`<td class="${column?.align}">${cell}</td>`;
    return html`<td class="share"><span><i style="width:${(share ?? 0) * 100}%"></i></span><b>${cell}</b></td>`;
  });
  return html`<tr class="${flagged && 'flagged'}">${data}</tr>\n`;
}

function resume({ resume }: Outline): Markup | null {
  if (!resume) return null;
  const blocks = [resume.command, resume.prompt].map((text) => text && html`<pre>${text}</pre>`);
  return html`<section class="card"><h2>To continue</h2>${blocks}</section>`;
}
