export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f4f5f7; --card: #fff; --ink: #1a1f29; --muted: #5d6675; --rule: #e3e6eb;
  --blue: #2f6bdc; --pale: #b9cff5; --teal: #12907f; --violet: #8250df; --amber: #a86400; --red: #cf2e3b;
  --green: #1a7f45; --grey: #8a93a3;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1116; --card: #171b22; --ink: #e6e9ef; --muted: #98a2b3; --rule: #29303b;
    --blue: #6ba1ff; --pale: #2d4670; --teal: #3cc7b2; --violet: #b392f9; --amber: #eeb040; --red: #ff7079;
    --green: #4cc97f; --grey: #737e90;
  }
}

.good { --tone: var(--green); }
.info { --tone: var(--muted); }
.other, .poll { --tone: var(--grey); }
.careful, .visible_output { --tone: var(--amber); }
.cooldown, .tool { --tone: var(--teal); }
.stop, .failed { --tone: var(--red); }
.blocked, .compaction, .reasoning_output { --tone: var(--violet); }
.model, .uncached_input { --tone: var(--blue); }
.cached_input { --tone: var(--pale); }

* { box-sizing: border-box; margin: 0; }
body {
  max-width: 1060px; margin: auto; padding: 32px 20px; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", sans-serif; overflow-wrap: anywhere;
}
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 14px; margin-top: 14px; }
footer { margin-top: 20px; color: var(--muted); font-size: 13px; text-align: center; }
h2 { font-size: 15px; font-weight: 650; }
section > h2 { margin-bottom: 8px; }
p + p { margin-top: 4px; }
dt { color: var(--muted); font-size: 12px; }
pre {
  margin-top: 8px; padding: 10px 14px; border-radius: 6px; background: var(--page);
  font: 13px/1.6 var(--mono); white-space: pre-wrap; user-select: all;
}
code { padding: 1px 5px; border-radius: 4px; background: var(--rule); font: 0.86em var(--mono); }
.card { padding: 18px 24px; border: 1px solid var(--rule); border-radius: 10px; background: var(--card); }
.scroll { overflow-x: auto; }

header.card { padding-top: 22px; border-top: 4px solid var(--tone); }
h1 { margin: 2px 0 8px; color: var(--tone); font-size: 30px; line-height: 1.2; letter-spacing: -0.01em; }
.eyebrow { color: var(--muted); font-size: 12px; letter-spacing: 0.06em; text-transform: uppercase; }
.lead { font-size: 18px; }
header dl {
  display: flex; flex-wrap: wrap; gap: 8px 32px; margin-top: 18px; padding-top: 14px;
  border-top: 1px solid var(--rule); font-size: 13px;
}

.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 14px; }
.tiles .card { padding-block: 14px; }
.tiles dd { color: var(--muted); font-size: 13px; }
.tiles b { display: block; color: var(--ink); font-size: 26px; font-weight: 650; line-height: 1.3; }

figure + figure { margin-top: 22px; }
figcaption { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 2px 24px; margin-bottom: 6px; }
.legend { display: flex; flex-wrap: wrap; gap: 0 16px; padding: 0; list-style: none; color: var(--muted); font-size: 12.5px; }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px; background: var(--tone); }
svg { display: block; width: 100%; min-width: 720px; }
svg path, svg circle { fill: var(--tone); }
svg text { fill: var(--muted); font-size: 11.5px; }
svg .grid { fill: none; stroke: var(--rule); }
.line polyline { fill: none; stroke: var(--tone); stroke-width: 2; stroke-linejoin: round; }
.line.other polyline { stroke-width: 1.5; stroke-dasharray: 4 3; }
.pin path { fill: none; stroke: var(--tone); stroke-dasharray: 2 3; }
.pin text { fill: var(--card); font-weight: 700; }

.findings { padding: 0; list-style: none; }
.findings li { display: flex; gap: 14px; padding: 12px 0; border-top: 1px solid var(--rule); }
.findings li:last-child { padding-bottom: 0; }
.findings h3 { margin-bottom: 2px; font-size: 15px; }
.findings small { margin-left: 8px; color: var(--tone); font-size: 12.5px; font-weight: 500; }
.number {
  flex: none; width: 22px; height: 22px; border-radius: 50%; background: var(--tone); color: var(--card);
  font-size: 12px; font-weight: 700; line-height: 22px; text-align: center;
}
.evidence { color: var(--muted); font: 12px/1.6 var(--mono); }

table { width: 100%; border-collapse: collapse; font-size: 13.5px; font-variant-numeric: tabular-nums; }
th { color: var(--muted); font-size: 12px; font-weight: 500; text-align: left; }
th, td { padding: 5px 10px; vertical-align: top; white-space: nowrap; }
td { border-top: 1px solid var(--rule); }
td:last-child:not(.right) { min-width: 200px; white-space: normal; }
th:first-child, td:first-child { padding-left: 0; }
th:last-child, td:last-child { padding-right: 0; }
.spending section + section { margin-top: 26px; }
.spending table { width: 0; table-layout: fixed; }
.spending th { width: 86px; }
.spending th:first-child { width: 140px; }
.spending th:nth-child(9) { width: 112px; }
.spending table:has(.share) th:nth-child(2) { width: 164px; }
.spending table:has(.share) th:nth-child(3), .spending table:not(:has(.share)) th + th { width: 120px; }
.spending td:first-child { white-space: normal; }
.right { text-align: right; }
.flagged { color: var(--red); }
.gap td { padding: 12px; color: var(--muted); font-style: italic; text-align: center; }
.share { text-align: right; }
.share span { display: inline-block; width: 96px; height: 8px; border-radius: 4px; background: var(--rule); }
.share i { display: block; height: 100%; border-radius: 4px; background: var(--blue); }
.share b { display: inline-block; width: 46px; font-weight: inherit; }

@media (max-width: 600px) {
  body { padding: 12px; }
  .card { padding-inline: 14px; }
  h1 { font-size: 24px; }
}
@media print {
  figure, tr, .findings li { break-inside: avoid; }
  * { print-color-adjust: exact; }
}
`;
