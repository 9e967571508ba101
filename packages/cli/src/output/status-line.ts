import type { Decision } from '@blackbox/core/model/decision';
import { formatCost, formatCount, formatPercent, plural } from '@blackbox/core/model/format';
import { describePhase, paintState } from './state.ts';
import { type Colors, inert } from './terminal.ts';

interface Part {
  text: string | null;
  /** The lowest goes first when room is short. */
  worth: number;
  dim?: boolean;
  /** A shorter form, for when this one has to go. */
  fallback?: Part;
}

const SEPARATOR = ' · ';

/** The decision on one line, which sheds parts until it fits `width`. `name` is the session's short id. */
export async function statusLine(
  decision: Decision,
  name: string | null,
  width: number | null,
  colors: Colors,
): Promise<string> {
  const state = decision.state.charAt(0).toUpperCase() + decision.state.slice(1);
  let parts = shown(partsOf(decision, name));
  const plain = (): string => [state, ...parts.map(({ text }) => text)].join(SEPARATOR);

  // Measuring wide characters takes a library that is slow to load, and recorded names seldom have any.
  const widthOf = /^[ -~·…]*$/.test(plain())
    ? (text: string) => text.length
    : (await import('string-width')).default;
  while (width !== null && parts.length > 0 && widthOf(plain()) > width) {
    const least = Math.min(...parts.map(({ worth }) => worth));
    parts = shown(parts.map((part) => (part.worth === least ? part.fallback : part)));
  }

  const painted = parts.map(({ text, dim }) => (dim ? colors.dim(text) : text));
  return [
    colors.bold(paintState(state.slice(0, width ?? undefined), decision.state, colors)),
    ...painted,
  ].join(colors.dim(SEPARATOR));
}

function shown(parts: (Part | undefined)[]): Part[] {
  return parts.flatMap((part) => (part?.text ? [{ ...part, text: inert(part.text) }] : []));
}

function partsOf(decision: Decision, name: string | null): Part[] {
  const { state, cause, totals, context } = decision;
  const hasCause = cause !== null;
  const isQuiet = state === 'healthy' || state === 'ended';
  const spent = `${formatCount(totals.total_tokens)} tokens in ${plural(totals.turns, 'turn')}`;

  return [
    { text: cause, worth: 10 },
    { text: state === 'healthy' ? null : decision.reason.replace(/\.$/, ''), worth: hasCause ? 7 : 6 },
    { text: describePhase(decision), worth: 9 },
    { text: totals.turns > 0 ? spent : null, worth: hasCause ? 3 : 7 },
    { text: totals.total_tokens > 0 ? formatCost(totals) : null, worth: 2 },
    {
      text: context.ratio === null ? null : `context ${formatPercent(context.ratio)}`,
      worth: hasCause ? 1 : 5,
    },
    { text: isQuiet ? null : decision.next_action.replace(/\.$/, ''), worth: 4 },
    // With room to spare, the session's name comes inside the command that shows more of it.
    {
      text: name && (hasCause || state === 'ended') ? `blackbox postmortem ${name}` : name,
      worth: 3.5,
      dim: true,
      fallback: { text: name, worth: 8, dim: true },
    },
  ];
}
