import type { Receipt } from '../model/run.ts';
import { endOf, type Turn } from '../model/turn.ts';
import { Metrics } from './metrics.ts';

/** What a recorder that had seen nothing but this run would serve once it had ended. */
export function metricsOfRun({ verdict, findings }: Receipt, turns: Turn[]): Promise<string> {
  const metrics = new Metrics({ decisions: () => [], silences: () => [], recordsWaiting: () => 0 });
  for (const turn of turns) metrics.count({ type: 'turn_ended', at: endOf(turn), turn });
  for (const cause of new Set(findings.map((found) => found.cause))) metrics.countFinding(cause);
  metrics.countRun(verdict);
  return metrics.text();
}
