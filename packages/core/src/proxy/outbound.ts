import { EventEmitter, once } from 'node:events';
import { statSync } from 'node:fs';
import type { ClientRequest } from 'node:http';
import net from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import tls from 'node:tls';
import { Agent, type AgentConnectOpts } from 'agent-base';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { SocksProxyAgent } from 'socks-proxy-agent';
import { codeOf, messageOf } from '../model/errors.ts';
import { isTlsError } from '../wire/failure.ts';
import type { Destination } from './routes.ts';
import { trustedContext } from './trust.ts';

// As long as Codex keeps an idle connection.
const IDLE_CONNECTION_MS = 90_000;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
// A network that drops packets fails no attempt for minutes. The attempt goes on; this only tells of it,
// and before Codex gives up on a handshake at 15 s.
const OVERDUE_MS = 10_000;
const OVERDUE = Object.assign(new Error(`No connection after ${OVERDUE_MS / 1000} s`), { code: 'ETIMEDOUT' });
// Node gives an address 250 ms before it tries the next, which fails on a slow link.
const SOCKET_OPTIONS = { noDelay: true, autoSelectFamilyAttemptTimeout: 3000 };

const agents = new Map<string, Outbound>();

/** The connections to one origin, by one run's proxy and certificates. Runs with the same settings share them. */
export function outboundFor({ url, upstream }: Destination): Outbound {
  const proxy = upstream.proxy?.value;
  const caFile = upstream.caFile?.value;
  const caVersion = caFile && statSync(caFile, { throwIfNoEntry: false })?.mtimeMs;
  const key = JSON.stringify([url.origin, proxy, caFile, caVersion]);

  const agent = agents.get(key) ?? new Outbound(url, proxy, caFile);
  agents.set(key, agent);
  return agent;
}

/** A TLS handshake that failed, and would again. A TLS error on an open connection is a broken connection. */
export class UntrustedUpstream extends Error {
  readonly code: string | null;

  constructor(cause: unknown) {
    super(messageOf(cause), { cause });
    this.code = codeOf(cause);
  }
}

/**
 * Alone, Codex rides out an outage, but it gives up on 502s within half a minute. So this keeps trying to
 * connect for as long as the request is wanted, and emits `unreachable` on it at each failure.
 */
export class Outbound extends Agent {
  readonly origin: string;
  readonly #proxy: string | undefined;
  readonly #caFile: string | undefined;
  #trust: tls.SecureContext | undefined;

  constructor(url: URL, proxy: string | undefined, caFile: string | undefined) {
    // A plain request to a proxy is rewritten as its connection is made, so that one is not reused.
    super({ keepAlive: proxy === undefined || url.protocol === 'https:', timeout: IDLE_CONNECTION_MS });
    this.protocol = url.protocol;
    this.origin = url.origin;
    this.#proxy = proxy;
    this.#caFile = caFile;
  }

  override isSecureEndpoint(): boolean {
    return this.protocol === 'https:';
  }

  async connect(request: ClientRequest, options: AgentConnectOpts): Promise<Duplex> {
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      const overdue = setTimeout(() => request.destroyed || request.emit('unreachable', OVERDUE), OVERDUE_MS);
      try {
        return await this.#dial(request, options).finally(() => clearTimeout(overdue));
      } catch (error) {
        if (request.destroyed) throw error;
        if (isTlsError(error)) throw new UntrustedUpstream(error);
        request.emit('unreachable', error);
        await sleep(pause);
        if (request.destroyed) throw error;
      }
    }
  }

  async #dial(request: ClientRequest, given: AgentConnectOpts): Promise<Duplex> {
    const options = {
      ...given,
      ...SOCKET_OPTIONS,
      timeout: undefined,
      secureContext: this.#secureContext(),
      // Through a proxy, Node would check the certificate of an IP address against `localhost`.
      checkServerIdentity: (_name: string, certificate: tls.PeerCertificate) =>
        tls.checkServerIdentity(given.host ?? '', certificate),
    };
    const socket = await this.#open(request, options);
    if (options.secureEndpoint) await once(socket, 'secureConnect');
    else if (socket.connecting) await once(socket, 'connect');
    return socket.setNoDelay(true).setKeepAlive(true, 30_000);
  }

  async #open(request: ClientRequest, options: AgentConnectOpts): Promise<net.Socket> {
    const proxy = this.#proxy;
    if (proxy === undefined) return options.secureEndpoint ? tls.connect(options) : net.connect(options);
    if (proxy.startsWith('socks')) return new SocksProxyAgent(proxy).connect(request, options);

    const toProxy = { secureContext: proxy.startsWith('https:') ? this.#trusted() : undefined };
    const needsTunnel = options.secureEndpoint || request.hasHeader('upgrade');
    return needsTunnel
      ? tunnel(new HttpsProxyAgent(proxy, toProxy), request, options)
      : new HttpProxyAgent(proxy, toProxy).connect(
          request as Parameters<HttpProxyAgent<string>['connect']>[0],
          options,
        );
  }

  #secureContext(): tls.SecureContext | undefined {
    return this.isSecureEndpoint() ? this.#trusted() : undefined;
  }

  #trusted(): tls.SecureContext {
    this.#trust ??= trustedContext(this.#caFile);
    return this.#trust;
  }
}

/** The library would pass a proxy's refusal on as the upstream's answer. To Codex it is a failed connection. */
async function tunnel(
  agent: HttpsProxyAgent<string>,
  request: ClientRequest,
  options: AgentConnectOpts,
): Promise<net.Socket> {
  const attempt = new EventEmitter();
  let status = 0;
  attempt.on('proxyConnect', ({ statusCode }) => {
    status = statusCode;
  });

  const socket = await agent.connect(attempt as ClientRequest, options);
  if (status !== 200)
    throw Object.assign(new Error(`The proxy answered ${status}`), { code: 'PROXY_REFUSED' });
  // The library holds back what the tunnel brings until then. TLS takes the socket over by itself.
  if (!options.secureEndpoint) request.once('socket', () => attempt.emit('socket', socket));
  return socket;
}
