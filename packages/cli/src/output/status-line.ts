import type { Decision } from '@blackbox/core/model/decision';
import { formatCost, formatCount, formatPercent, plural } from '@blackbox/core/model/format';
import { describePhase } from '@blackbox/core/model/phase';
import { paintState } from './state.ts';
import { type Colors, inert } from './terminal.ts';

/** In the order in which they are shown. */
const PART_NAMES = ['cause', 'reason', 'phase', 'spent', 'cost', 'context', 'next', 'session'] as const;
type PartName = (typeof PART_NAMES)[number];
type Parts = Partial<Record<PartName, string | null>>;

const SEPARATOR = ' · ';
const SHORTEST_CLIP = 24;

/** The decision on one line, with as many of its parts as fit `width`. `name` is the session's short id. */
export async function statusLine(
  decision: Decision,
  name: string | null,
  width: number | null,
  colors: Colors,
): Promise<string> {
  const state = (decision.state.charAt(0).toUpperCase() + decision.state.slice(1)).slice(
    0,
    width ?? undefined,
  );
  const wishes = wishesOf(decision, name).flatMap(([part, text]) =>
    text ? [[part, inert(text)] as const] : [],
  );

  // Measuring wide characters takes a library that is slow to load, and recorded names seldom have any.
  const isNarrow = wishes.every(([, text]) => /^[ -~]*$/.test(text));
  const widthOf = isNarrow ? (text: string) => text.length : (await import('fast-string-width')).default;
  const textsOf = (parts: Parts): string[] => PART_NAMES.flatMap((part) => parts[part] ?? []);
  const spare = (parts: Parts): number =>
    (width ?? Infinity) - widthOf([state, ...textsOf(parts)].join(SEPARATOR));

  let shown: Parts = {};
  for (const [part, text] of wishes) {
    const excess = -spare({ ...shown, [part]: text });
    const fitted = excess <= 0 ? text : part === 'reason' && clipped(text, text.length - excess);
    if (fitted) shown = { ...shown, [part]: fitted };
  }

  const painted = textsOf({ ...shown, session: shown.session && colors.dim(shown.session) });
  return [colors.bold(paintState(state, decision.state, colors)), ...painted].join(colors.dim(SEPARATOR));
}

/** The most wanted first. A later wish for the same part is a longer form of it. */
function wishesOf(decision: Decision, name: string | null): [PartName, string | null][] {
  const { state, cause, totals, context } = decision;
  const reason = state === 'healthy' ? null : decision.reason.replace(/\.$/, '');
  const next = state === 'healthy' || state === 'ended' ? null : decision.next_action.replace(/\.$/, '');
  const drillDown = name && (cause !== null || state === 'ended') ? `blackbox postmortem ${name}` : null;

  const what: [PartName, string | null][] = [
    ['cause', cause],
    ['phase', describePhase(decision)],
    ['session', name],
  ];
  const why: [PartName, string | null][] = [
    ['reason', reason],
    ['next', next],
  ];
  const figures: [PartName, string | null][] = [
    [
      'spent',
      totals.turns > 0
        ? `${formatCount(totals.total_tokens)} tokens in ${plural(totals.turns, 'turn')}`
        : null,
    ],
    ['context', context.ratio === null ? null : `context ${formatPercent(context.ratio)}`],
    ['cost', totals.total_tokens > 0 ? formatCost(totals) : null],
  ];
  return cause === null
    ? [...what, ...figures.slice(0, 1), ...why, ...figures.slice(1), ['session', drillDown]]
    : [...what, ...why, ['session', drillDown], ...figures];
}

function clipped(text: string, length: number): string | null {
  return length < SHORTEST_CLIP ? null : `${text.slice(0, length).replace(/[\s,.;:]*\s\S*$|.$/, '')}…`;
}
