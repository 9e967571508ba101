import { decide } from '@blackbox/core/diagnosis/decide';
import { describePhase } from '@blackbox/core/model/phase';
import { loadSession } from '@blackbox/core/store/sessions';
import { openRecords } from '../records.ts';

/** What `status` would say that the session is doing; `null` where the records cannot be read. */
export function phaseOfSession(sessionId: string): string | null {
  try {
    return describePhase(decide(loadSession(openRecords(), sessionId), Date.now()));
  } catch {
    return null;
  }
}
