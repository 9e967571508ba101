import type { IncomingHttpHeaders } from 'node:http';
import type { Destination } from './routes.ts';

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|host|expect)$/i;
/** Each leg of a socket has a handshake of its own. */
const HANDSHAKE = /^sec-websocket-/i;

/** The client's end-to-end headers, and those that Codex would have added had it gone direct. */
export function upstreamHeaders(
  headers: IncomingHttpHeaders,
  { upstream, url }: Destination,
): IncomingHttpHeaders {
  const kept = Object.entries(headers).filter(([name]) => isEndToEnd(name));
  const userinfo = url.username && `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`;
  const login = userinfo ? { authorization: `Basic ${Buffer.from(userinfo).toString('base64')}` } : {};
  return { ...login, ...Object.fromEntries(kept), ...upstream.headers };
}

/** The end-to-end headers of a reply, spelled and repeated as they came. */
export function replyHeaders(rawHeaders: string[]): [name: string, value: string][] {
  return rawHeaders.flatMap((name, index) =>
    index % 2 === 0 && isEndToEnd(name) ? [[name, rawHeaders[index + 1] ?? ''] as [string, string]] : [],
  );
}

function isEndToEnd(name: string): boolean {
  return !HOP_BY_HOP.test(name) && !HANDSHAKE.test(name);
}
