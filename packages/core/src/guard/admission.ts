import { findingsOf } from '../diagnosis/diagnosis.ts';
import { asObject, asText, parseJson } from '../model/json.ts';
import { costOf } from '../model/prices.ts';
import { usageOf } from '../model/usage.ts';
import { shortName } from '../privacy/redact.ts';
import type { Exchange } from '../proxy/witness.ts';
import type { Ledger, LiveSession } from '../recorder/ledger.ts';
import type { OpenTurn } from '../turns/open-turn.ts';
import { identify, METADATA_KEY } from '../wire/identity.ts';
import { type Breach, hasDollarLimit, spendingBreach, stateBreach, unpricedBreach } from './breach.ts';
import { hasRules, SCOPES, type Standing } from './policy.ts';

/** All that is known of a request before it is forwarded. */
interface Glance {
  isPrewarm: boolean;
  isCompaction: boolean;
  model: string | null;
}

// A frame ends with its settings and metadata. A quote inside the conversation is escaped, so none can pass for them.
const END_OF_FRAME = 32 * 1024;
const FRAME_METADATA = new RegExp(`"${METADATA_KEY}":("(?:[^"\\\\]|\\\\.)*")`);
const ONE_TOKEN = usageOf({ input: 1, output: 0 });

/** The one check before a request is forwarded. It goes by totals held in memory. */
export class Admission {
  readonly #ledger: Ledger;
  readonly #openTurns: Set<OpenTurn>;
  /** Prewarms and refused requests, which hold no reservation. */
  readonly #free = new WeakSet<OpenTurn>();

  constructor(ledger: Ledger, openTurns: Set<OpenTurn>) {
    this.#ledger = ledger;
    this.#openTurns = openTurns;
  }

  check(turn: OpenTurn, frame: Buffer | null): Breach | null {
    if (!hasRules(this.#ledger.currentPolicy(), turn.record.run?.record.budget ?? {})) return null;

    const glance = glanceAt(turn.exchange, frame);
    const breach = glance.isPrewarm ? null : this.#breach(turn, glance);
    if (glance.isPrewarm || breach) this.#free.add(turn);
    return breach;
  }

  #breach(turn: OpenTurn, glance: Glance): Breach | null {
    const session = this.#sessionOf(turn);
    const standing = this.#withReservations(this.#ledger.standingOf(session, turn.record.run), turn, session);
    const { activity } = session.diagnosis;
    const now = Date.now();

    const ofSpending = spendingBreach(standing, activity, now) ?? this.#unpriced(standing, glance, session);
    return (
      ofSpending ?? (glance.isCompaction ? null : stateBreach(standing, activity, findingsOf(session, now)))
    );
  }

  /** A turn counts from its admission, so that parallel requests cannot pass a limit on turns together. */
  #withReservations(standing: Standing, asking: OpenTurn, session: LiveSession): Standing {
    const day = [...this.#openTurns].filter(
      (turn) => turn !== asking && !this.#free.has(turn) && turn.record.turn.purpose !== 'prewarm',
    );
    const reserved = {
      day,
      run: day.filter(({ record }) => record.run === asking.record.run),
      session: day.filter((turn) => this.#sessionOf(turn) === session),
    };

    const spent = { ...standing.spent };
    for (const scope of SCOPES) {
      const totals = spent[scope];
      if (totals) spent[scope] = { ...totals, turns: totals.turns + reserved[scope].length };
    }
    return { ...standing, spent };
  }

  #unpriced(standing: Standing, { model }: Glance, { unpriced }: LiveSession): Breach | null {
    if (!hasDollarLimit(standing)) return null;
    // The served model is the one that is priced, and only an earlier turn can tell which that will be.
    const served = unpriced && (model ?? unpriced.requested) === unpriced.requested ? unpriced.served : model;
    const isPriced = served === null || costOf(ONE_TOKEN, served, this.#ledger.config.prices ?? {}) !== null;
    return isPriced ? null : unpricedBreach(served);
  }

  #sessionOf({ exchange: { headers }, record }: OpenTurn): LiveSession {
    const { session_id: known } = record.turn;
    return known ? this.#ledger.session(known) : this.#ledger.sessionOf(identify({ headers }), record.run);
  }
}

function glanceAt({ headers, url }: Exchange, frame: Buffer | null): Glance {
  const end = frame?.toString('latin1', Math.max(0, frame.length - END_OF_FRAME)) ?? '';
  const stated = frame ? parseJson(FRAME_METADATA.exec(end)?.[1] ?? '') : headers[METADATA_KEY];
  const metadata = asObject(parseJson(asText(stated) ?? ''));
  const model = asText(metadata.model);
  return {
    isPrewarm: end.includes('"generate":false'),
    isCompaction: metadata.request_kind === 'compaction' || url.pathname.endsWith('/compact'),
    model: model && shortName(model),
  };
}
