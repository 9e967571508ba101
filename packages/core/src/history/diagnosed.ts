import type { Database } from '../store/database.ts';
import { loadSession, type Session } from '../store/sessions.ts';

/** An import stores only totals. The turns and findings are worked out when a session is first looked at. */
export async function diagnosed<Found extends Session | null>(
  database: Database,
  session: Found,
): Promise<Found | Session> {
  if (!session?.undiagnosed) return session;
  (await import('./detail.ts')).storeDetail(database, session.id);
  return loadSession(database, session.id) ?? session;
}
