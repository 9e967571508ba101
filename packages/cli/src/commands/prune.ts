import { planPrune, pruneSteps } from '@blackbox/core/history/prune';
import { findHome } from '@blackbox/core/home/paths';
import { EXIT, UserError } from '@blackbox/core/model/errors';
import { formatDuration, plural } from '@blackbox/core/model/format';
import { sumOf } from '@blackbox/core/model/lists';
import type { JsonOption } from '../options.ts';
import { print, printJson } from '../output/terminal.ts';
import { openRecords } from '../records.ts';
import { loadSettings } from '../settings.ts';

interface Options extends JsonOption {
  olderThan?: number;
  dryRun?: boolean;
}

export async function prune({ olderThan, dryRun = false, json }: Options): Promise<void> {
  const age = olderThan ?? (await loadSettings(findHome())).retention;
  if (age === undefined)
    throw new UserError(
      'Say how old: `blackbox prune --older-than 90d`, or set `retention` in config.toml.',
      EXIT.usage,
    );

  const database = openRecords();
  const plan = planPrune(database, findHome(), Date.now() - age);
  if (!dryRun) for (const _step of pruneSteps(database, findHome(), plan));
  database.close();

  const [sessions, runs] = [plan.sessions.length, plan.runs.length];
  const captures = plan.captures.length;
  const { decisions } = plan;
  const audited =
    decisions > 0
      ? ` The audit log ${dryRun ? 'would lose' : 'lost'} its oldest ${plural(decisions, 'decision')}.`
      : '';
  const ofThem = captures > 0 ? ` with ${plural(captures, 'capture')}` : '';
  const turns = sumOf(plan.sessions, (session) => session.turns);
  const what = `${plural(sessions, 'session')} with ${plural(turns, 'turn')}, and ${plural(runs, 'run')}${ofThem}`;
  if (json)
    printJson({
      schema: 1,
      before: plan.before,
      dry_run: dryRun,
      sessions,
      turns,
      runs,
      captures,
      decisions,
    });
  else if (sessions + runs + captures + decisions === 0)
    print(`Nothing to prune: no session ended more than ${formatDuration(age)} ago.`);
  else
    print(
      `${dryRun ? 'Would delete' : 'Deleted'} ${what}. Their totals stay in \`blackbox usage\`.${audited}`,
    );
}
