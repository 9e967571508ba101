import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { firstDifference } from '../capture/difference.ts';
import type { Finding } from '../model/finding.ts';
import type { Postmortem } from './postmortem.ts';

/** Adds what the captures show. It is read from their files each time, so that none of it reaches the database. */
export function withCaptures(report: Postmortem, captures: string): Postmortem {
  const runIds = new Set(report.turns.flatMap(({ run_id }) => run_id ?? []));
  const folders = [...runIds].map((id) => join(captures, id)).filter((folder) => existsSync(folder));
  if (folders.length === 0) return report;

  function explained(found: Finding): Finding {
    if (found.cause !== 'cache_miss') return found;
    const turn = report.turns.find(({ id }) => id === found.evidence.turn_id);
    const difference = turn && firstDifference(captures, turn, report.turns);
    return difference ? { ...found, difference } : found;
  }
  return { ...report, captures: folders, findings: report.findings.map(explained) };
}
