import type { Cause } from '../model/causes.ts';
import type { Fact, UpgradeFact } from '../model/fact.ts';
import { finding } from '../model/finding.ts';
import { formatDuration, formatInstant, plural } from '../model/format.ts';
import { type Evidence, isWork, type Turn, type TurnError } from '../model/turn.ts';
import type { Detector } from './detector.ts';
import { type OpenFailure, openFailure, type Standing, standingOf, stepOpenFailure } from './last-word.ts';
import { addWaste, NO_WASTE, type Waste, wasteEvidence, wasteOf } from './waste.ts';

/** One failed request: a turn or, where `turn_id` is `null`, a WebSocket handshake. */
export interface Failure
  extends Pick<Turn, 'request_id' | 'url' | 'request_bytes' | 'image_bytes' | 'context_window'> {
  at: number;
  turn_id: number | null;
  error: TurnError;
}

interface Description {
  /** What was seen, as a sentence without its full stop. */
  seen: string;
  next_action?: string;
  evidence?: Evidence;
}

export interface FailureState {
  turns: number;
  waste: Waste;
  last: Failure | null;
  /** Kept only while it is open: a refused handshake that HTTP or a fresh login got round had another cause. */
  handshake: Failure | null;
  open: OpenFailure | null;
}

const LONGEST_QUOTE = 120;

/** The detector of a cause that restates a request's own error. `isFinal`: Codex does not retry it. */
export function failureDetector(
  cause: Cause,
  describe: (failure: Failure) => Description,
  { isFinal = false } = {},
): Detector<FailureState> {
  return {
    initial: { turns: 0, waste: NO_WASTE, last: null, handshake: null, open: null },

    step(before, fact, thresholds) {
      const state = withOpenFailure(before, stepOpenFailure(before.open, fact, thresholds), fact);
      const request = requestEndedBy(fact);
      if (!request || request.error?.cause !== cause || !isWork(request)) return state;

      const { error } = request;
      const isOutranked = state.open !== null && state.open.depth < request.depth;
      const open = isOutranked
        ? state.open
        : openFailure(request, fact.at, { retryAt: error.retry_at, isFinal });
      if (!('id' in request))
        return isOutranked ? state : { ...state, open, handshake: failedHandshake(error, fact.at) };

      const last = isOutranked ? state.last : failedTurn(request, error, fact.at);
      const handshake = isOutranked ? state.handshake : null;
      return {
        turns: state.turns + 1,
        waste: addWaste(state.waste, wasteOf(request)),
        last,
        handshake,
        open,
      };
    },

    findings(state, view) {
      const standing = standingOf(state.open, view);
      const failure = standing.severity === 'careful' ? state.last : (state.handshake ?? state.last);
      if (!failure) return [];

      const { seen, next_action, evidence } = describe(failure);
      return [
        finding(cause, {
          ...standing,
          at: failure.at,
          summary: `${withFullStop(seen)} ${consequence(state, standing)}`,
          next_action: standing.until
            ? `Wait until ${formatInstant(standing.until)}, then resend.`
            : next_action,
          evidence: {
            ...evidenceOf(failure),
            ...evidence,
            turns: state.turns,
            ...wasteEvidence(state.waste),
          },
        }),
      ];
    },
  };
}

/** Such as ` (HTTP 500, server_error)`, or nothing where the upstream gave neither. */
export function codesOf({ http_status, code }: TurnError): string {
  const codes = [http_status && `HTTP ${http_status}`, code].filter(Boolean);
  return codes.length > 0 ? ` (${codes.join(', ')})` : '';
}

/** The upstream's own words after a colon, cut to suit one line. The evidence has them whole. */
export function quoteOf({ message }: TurnError): string {
  const words = message?.replace(/\s+/g, ' ').trim();
  if (!words) return '';
  return `: "${words.length > LONGEST_QUOTE ? `${words.slice(0, LONGEST_QUOTE)}…` : words}"`;
}

export function upstreamOf({ url }: Failure): string {
  return url !== null && URL.canParse(url) ? new URL(url).host : 'The upstream';
}

function withOpenFailure(state: FailureState, open: OpenFailure | null, fact: Fact): FailureState {
  if (open === state.open) return state;
  if (open === null) return { ...state, open, handshake: null };
  if (fact.type !== 'turn_started') return { ...state, open };
  if (state.handshake) return { ...state, open: null, handshake: null };
  // Codex's pause before a retry is lost time too.
  const pause = { ...NO_WASTE, ms: Math.max(0, fact.at - open.at) };
  return { ...state, open, waste: addWaste(state.waste, pause) };
}

function failedTurn(turn: Turn, error: TurnError, at: number): Failure {
  const { id: turn_id, request_id, url, request_bytes, image_bytes, context_window } = turn;
  return { at, turn_id, error, request_id, url, request_bytes, image_bytes, context_window };
}

function failedHandshake(error: TurnError, at: number): Failure {
  const url = typeof error.evidence.url === 'string' ? error.evidence.url : null;
  return {
    at,
    turn_id: null,
    error,
    request_id: null,
    url,
    request_bytes: null,
    image_bytes: 0,
    context_window: null,
  };
}

function withFullStop(sentence: string): string {
  return /[.!?…]"$/.test(sentence) ? sentence : `${sentence}.`;
}

function consequence({ turns, waste }: FailureState, { severity, until }: Standing): string {
  if (until) return `It said to come back at ${formatInstant(until)}.`;
  if (turns === 0) return 'Codex could not connect.';
  const cost = `${plural(turns, 'turn')} and ${formatDuration(waste.ms)}`;
  return severity === 'stop' ? `That cost ${cost}, and Codex has stopped trying.` : `That cost ${cost}.`;
}

function evidenceOf({ turn_id, request_id, url, error }: Failure): Evidence {
  const { http_status, code, message, retry_at, evidence } = error;
  const all = { turn_id, request_id, url, http_status, code, message, retry_at, ...evidence };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== null));
}

function requestEndedBy(fact: Fact): Turn | UpgradeFact | null {
  if (fact.type === 'turn_ended') return fact.turn;
  return fact.type === 'upgrade_failed' ? fact : null;
}
