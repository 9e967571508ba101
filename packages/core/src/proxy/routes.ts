import { EventEmitter, once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { isProxyUrl, type Route, type Upstream } from '../model/route.ts';

export interface Destination {
  /** `null` for traffic that belongs to no run. */
  runId: string | null;
  upstream: Upstream;
  url: URL;
}

export interface Refusal {
  status: number;
  message: string;
}

const RUN_PATH = /^\/r\/([\w-]+)\/([\w.-]+)([/?].*)?$/;
const OPEN_PATH = /^\/(v1|backend-api)([/?]|$)/;
const MODEL_PATH = /\/responses(\/compact)?\/?$/;
// After a restart of the recorder, this is how long a supervisor has to register its run again.
const WAIT_FOR_RUN_MS = 5000;
// A run that is known to have ended is not waited for.
const MOST_ENDED_RUNS = 1000;

const CLOSED: Refusal = {
  status: 403,
  message:
    'Blackbox forwards only for runs that it started. Start Codex with `blackbox run codex`, ' +
    'or open this path with `blackbox up --desktop` or BLACKBOX_UPSTREAM.',
};
const NO_SUCH_RUN: Refusal = {
  status: 404,
  message: 'This Blackbox run has ended, or never was. Start Codex again with `blackbox run codex`.',
};
const LOOP: Refusal = {
  status: 400,
  message:
    "Codex's base URL is Blackbox's own proxy, which has no upstream for it. Run `blackbox up --desktop`.",
};
const OTHER_ACCOUNT: Refusal = {
  status: 400,
  message:
    'Your ChatGPT login has changed, and Blackbox has not looked up which region it must use. ' +
    'Run `blackbox up --desktop`, and try again.',
};

/** Where each path goes. Routes can hold secrets, so they live here alone, in memory. */
export class Routes {
  /** For paths that belong to no run. Closed while `null`. */
  open: Route | null = null;
  readonly #byRun = new Map<string, Map<string, Route>>();
  readonly #ended = new Set<string>();
  readonly #registrations = new EventEmitter().setMaxListeners(0);

  add(runId: string, routes: Record<string, Route>): void {
    this.#byRun.set(runId, new Map(Object.entries(routes)));
    this.#registrations.emit(`run ${runId}`);
  }

  remove(runId: string): void {
    this.#byRun.delete(runId);
    const [oldest = runId] = this.#ended.add(runId);
    if (this.#ended.size > MOST_ENDED_RUNS) this.#ended.delete(oldest);
  }

  async resolve(request: IncomingMessage): Promise<Destination | Refusal> {
    const path = request.url ?? '';
    const [, runId, name = '', rest = ''] = RUN_PATH.exec(path) ?? [];
    if (runId === undefined) return this.#openly(null, path, request) ?? CLOSED;

    if (!this.#byRun.has(runId) && !this.#ended.has(runId)) {
      const signal = AbortSignal.timeout(WAIT_FOR_RUN_MS);
      await once(this.#registrations, `run ${runId}`, { signal }).catch(() => {});
    }
    const route = this.#byRun.get(runId)?.get(name);
    if (!route) return NO_SUCH_RUN;

    // Where Codex's config points here, the run's upstream is that of the open paths.
    const found = destination(runId, route, rest, request);
    if (!isProxyUrl(found.url, request.socket.localPort)) return found;
    return this.#openly(runId, found.url.pathname + found.url.search, request) ?? LOOP;
  }

  #openly(runId: string | null, path: string, request: IncomingMessage): Destination | Refusal | null {
    if (!this.open || !OPEN_PATH.test(path)) return null;
    const account = request.headers['chatgpt-account-id'];
    if (account && account !== (this.open.onlyAccount ?? account)) return OTHER_ACCOUNT;
    return destination(runId, this.open, openPath(path), request);
  }
}

export function isModelPath(url: URL): boolean {
  return MODEL_PATH.test(url.pathname);
}

/** Both spellings of a base URL lead to the upstream's own. */
function openPath(path: string): string {
  return path.replace(/^\/backend-api\/codex(?=[/?]|$)/, '/v1').replace(/^\/backend-api(?=[/?]|$)/, '');
}

function destination(
  runId: string | null,
  route: Route,
  path: string,
  request: IncomingMessage,
): Destination {
  const upstream = (request.headers['chatgpt-account-id'] && route.chatgptUpstream) || route.upstream;
  const base = upstream.baseUrl.replace(/\/+$/, '');
  // Ollama's own API, and ChatGPT's, stand beside the base URL rather than under it.
  const href = /^\/v1([/?]|$)/.test(path)
    ? base + path.slice('/v1'.length)
    : base.replace(/(\/v1|(?<=\/backend-api)\/codex)$/, '') + path;
  return { runId, upstream, url: new URL(href) };
}
