import { planPrune, pruneSteps } from '../history/prune.ts';
import type { Home } from '../home/paths.ts';
import { messageOf } from '../model/errors.ts';
import { plural } from '../model/format.ts';
import { sumOf } from '../model/lists.ts';
import type { Database } from '../store/database.ts';
import { awakeNow } from '../system/awake-clock.ts';
import { log } from './log.ts';

const ROUND_MS = 3_600_000;
const LONGEST_WORK_MS = 20;

/** Applies the `retention` setting: when it is set or changed, and then every hour. */
export class Retention {
  readonly #database: Database;
  readonly #home: Home;
  #round: { keep: number; at: number; steps: Iterator<void> | null } | null = null;
  #jumps: { byMs: number; at: number }[] = [];

  constructor(database: Database, home: Home) {
    this.#home = home;
    this.#database = database;
  }

  /** Call it once a second while no turn is in flight, since deleting holds up the recorder. */
  tick(keep: number | undefined): void {
    if (keep === undefined) return;
    const now = performance.now();
    try {
      if (this.#round?.keep !== keep || now - this.#round.at > ROUND_MS) {
        this.#round = { keep, at: now, steps: null };
        this.#round.steps = this.#plan(keep);
      }
      while (this.#round.steps && performance.now() - now < LONGEST_WORK_MS)
        if (this.#round.steps.next().done) this.#round.steps = null;
    } catch (error) {
      log(`Could not prune, and will try again in an hour: ${messageOf(error)}`);
    }
  }

  /** A clock that leaps ahead may be wrong, and deleting is for good: a leap counts once it has stood for a round. */
  noteClockJump(byMs: number): void {
    this.#jumps = [...this.#recentJumps(), { byMs, at: awakeNow() }];
  }

  #recentJumps(): { byMs: number; at: number }[] {
    const since = awakeNow() - ROUND_MS;
    return this.#jumps.filter(({ at }) => at > since);
  }

  #plan(keep: number): Iterator<void> {
    const leap = sumOf(this.#recentJumps(), ({ byMs }) => byMs);
    const plan = planPrune(this.#database, this.#home, Date.now() - Math.max(0, leap) - keep);
    if (plan.sessions.length > 0)
      log(`Pruning ${plural(plan.sessions.length, 'session')}, as \`retention\` asks.`);
    return pruneSteps(this.#database, this.#home, plan);
  }
}
