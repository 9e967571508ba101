import { proxyRows } from '../lib/proxy-rows.ts';
import type { Row } from '../lib/report.ts';
import type { Scratch } from '../lib/scratch.ts';

/** What the recorder costs a turn over SSE, beside its peers. */
export function measure(scratch: Scratch): AsyncIterable<Row> {
  return proxyRows(scratch, 'sse');
}
