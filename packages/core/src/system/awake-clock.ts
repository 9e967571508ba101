// Time in which this process could act. The wall clock can be set, and the monotonic one runs on while a
// process is stopped and, on some systems, while the machine sleeps. A limit on waiting counts neither.

// No oftener, since waking up is most of what an idle recorder costs.
const BEAT_MS = 1000;
/** How much of a gap that held a sleep is taken for time awake. */
const AWAKE_IN_GAP_MS = 250;
/** Readings further apart than this had a sleep between them. */
const LONGEST_GAP_MS = 2000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const listeners: ((byMs: number) => void)[] = [];
let last: { monotonic: number; wall: number } | null = null;
let asleepMs = 0;

/** As `performance.now()`, less the time spent asleep. */
export function awakeNow(): number {
  const now = { monotonic: performance.now(), wall: Date.now() };
  if (last === null) setInterval(awakeNow, BEAT_MS).unref();
  const before = last ?? now;
  last = now;

  const gap = now.monotonic - before.monotonic;
  const awake = gap > LONGEST_GAP_MS ? AWAKE_IN_GAP_MS : gap;
  asleepMs += gap - awake;
  const jump = Math.round(now.wall - before.wall - awake);
  if (Math.abs(jump) > LONGEST_GAP_MS) for (const listener of listeners) listener(jump);
  return now.monotonic - asleepMs;
}

/** Tells how far the wall clock has moved apart from this one, before any reading that follows the jump. */
export function onClockJump(listener: (byMs: number) => void): void {
  listeners.push(listener);
  awakeNow();
}

/** A timer that stands still during a sleep, and keeps no process alive. Answers with the way to cancel it. */
export function afterAwake(delayMs: number, act: () => unknown): () => void {
  const deadline = awakeNow() + delayMs;
  let timer = wait(delayMs);

  function wait(ms: number): NodeJS.Timeout {
    // Node would fire a longer timer at once.
    return setTimeout(check, Math.min(ms, LONGEST_TIMER_MS)).unref();
  }
  function check(): void {
    const left = deadline - awakeNow();
    if (left > 0) timer = wait(left);
    else act();
  }
  return () => clearTimeout(timer);
}
