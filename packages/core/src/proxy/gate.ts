import type { IncomingMessage } from 'node:http';

const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '[::1]'];

/**
 * Why a request may have been made by a web page, where it may. A page can reach loopback directly,
 * which shows in `Origin`, or through a name of its own that it points here, which shows in `Host`.
 */
export function foreignReason({ headers }: IncomingMessage, otherHosts: string[] = []): string | null {
  const hostname = headers.host?.replace(/:\d+$/, '').toLowerCase() ?? '';
  if (!LOOPBACK_NAMES.includes(hostname) && !otherHosts.includes(hostname)) {
    return 'Blackbox answers only to 127.0.0.1 and localhost.';
  }

  const hasForeignOrigin = headers.origin !== undefined && headers.origin !== `http://${headers.host}`;
  const isEmbedded = headers['sec-fetch-site'] === 'cross-site' && headers['sec-fetch-dest'] !== 'document';
  return hasForeignOrigin || isEmbedded ? 'Blackbox does not answer requests from other sites.' : null;
}
