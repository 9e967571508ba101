import type { Activity } from '../diagnosis/activity.ts';
import { hasRules, type Standing, startOfDay } from '../guard/policy.ts';
import type { Database } from './database.ts';
import { loadRun } from './runs.ts';
import { storedSettings } from './settings.ts';
import { recordedInSession, recordedSince } from './totals.ts';

/** `undefined` where no rule is set. */
export function loadStanding(
  database: Database,
  sessionId: string,
  activity: Activity,
): Standing | undefined {
  const policy = storedSettings(database).guard ?? {};
  const run = activity.run && !activity.run.ended ? loadRun(database, activity.run.id) : null;
  const flags = run?.budget ?? {};
  if (!hasRules(policy, flags)) return undefined;

  const spent = {
    run: run?.work.totals,
    session: policy.session && recordedInSession(database, sessionId),
    day: policy.day && recordedSince(database, startOfDay(Date.now())),
  };
  return { policy, flags, spent };
}
