/** A setting, with the environment variable that it came from, so that an error can name it. */
export interface FromVariable {
  variable: string;
  value: string;
}

/** Where Codex would have sent a provider's traffic, and how. Can hold secrets: kept in memory only. */
export interface Upstream {
  baseUrl: string;
  /** Added to each request, for what Codex itself would have added had it gone direct. */
  headers?: Record<string, string>;
  /** The outbound proxy's URL. */
  proxy?: FromVariable;
  /** An absolute path to certificates that are trusted beside the system's. */
  caFile?: FromVariable;
}

export interface Route {
  upstream: Upstream;
  /** Used instead for requests that carry `chatgpt-account-id`. */
  chatgptUpstream?: Upstream;
  /** Where set, the one ChatGPT account whose region was looked up; empty for none. Any other is refused. */
  onlyAccount?: string;
}

/** What Codex believes about context windows: effective windows, in tokens. */
export interface ContextWindows {
  /** Every model in Codex's catalogue. */
  byModel: Record<string, number>;
  /** For any other model: set only where the user has configured a window. */
  otherwise: number | null;
}

/**
 * The base URL that Codex is given for a route. Whatever Codex appends is appended to the upstream's
 * base URL. `name` is one path segment: letters, digits, dots, dashes and underscores.
 */
export function routeBaseUrl(proxyPort: number, runId: string, name: string): string {
  return `http://127.0.0.1:${proxyPort}/r/${runId}/${name}/v1`;
}

/** The base URL of traffic that belongs to no run. */
export function openBaseUrl(proxyPort: number): string {
  return `http://127.0.0.1:${proxyPort}/v1`;
}

/** Any other name for this machine is no way in, since the proxy refuses it as a `Host`. */
export function isProxyUrl(url: string | URL, proxyPort: number | undefined): boolean {
  if (typeof url === 'string') return URL.canParse(url) && isProxyUrl(new URL(url), proxyPort);
  return Number(url.port) === proxyPort && ['127.0.0.1', 'localhost', '0.0.0.0'].includes(url.hostname);
}
