import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, type RequestOptions, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { LOOPBACK, type Ports, readAddress } from '@blackbox/core/home/address';
import type { Home } from '@blackbox/core/home/paths';
import { isSameSecret, proofOf, readToken } from '@blackbox/core/home/token';
import { UserError } from '@blackbox/core/model/errors';
import { asObject, asText, parseJson } from '@blackbox/core/model/json';
import type { Health } from '@blackbox/core/recorder/protocol';

const HEALTH_TIMEOUT_MS = 3000;
const CALL_TIMEOUT_MS = 15_000;

/** A recorder that has proved itself to be this data folder's. Only such a one is sent the token. */
export class RecorderClient {
  readonly ports: Ports;
  readonly health: Health;
  readonly #token: string;

  constructor(ports: Ports, health: Health, token: string) {
    this.ports = ports;
    this.health = health;
    this.#token = token;
  }

  get apiUrl(): string {
    return `http://${LOOPBACK}:${this.ports.api}`;
  }

  async call<Answer>(method: string, path: string, body?: unknown): Promise<Answer> {
    const response = await this.open(method, path, body, AbortSignal.timeout(CALL_TIMEOUT_MS));
    const answer = parseJson(await text(response));
    if (response.statusCode === 200) return answer as Answer;
    throw new UserError(asText(asObject(answer).error) ?? `The recorder answered ${response.statusCode}.`);
  }

  /** For answers that stream. */
  async open(method: string, path: string, body: unknown, signal: AbortSignal): Promise<IncomingMessage> {
    // The recorder may have died since it was found, and anything may have its port now.
    if (!(await provenHealth(this.ports, this.#token))) {
      throw new UserError(
        `The recorder no longer answers on port ${this.ports.api}. \`blackbox up\` starts it.`,
      );
    }
    const headers = { authorization: `Bearer ${this.#token}`, 'content-type': 'application/json' };
    return send(
      { port: this.ports.api, method, path, headers, signal },
      body === undefined ? undefined : JSON.stringify(body),
    );
  }
}

/** `null` where none runs, or where something else answers on its port. */
export async function findRecorder(home: Home): Promise<RecorderClient | null> {
  const ports = readAddress(home)?.ports;
  const token = readToken(home);
  if (!ports || !token) return null;

  const health = await provenHealth(ports, token);
  return health && new RecorderClient(ports, health, token);
}

async function provenHealth(ports: Ports, token: string): Promise<Health | null> {
  const nonce = randomBytes(16).toString('hex');
  try {
    const signal = AbortSignal.timeout(HEALTH_TIMEOUT_MS);
    const health: Health = JSON.parse(
      await text(await send({ port: ports.api, path: `/health?nonce=${nonce}`, signal })),
    );
    return isSameSecret(String(health.proof), proofOf(token, nonce, ports)) ? health : null;
  } catch {
    return null;
  }
}

async function send(options: RequestOptions, body?: string): Promise<IncomingMessage> {
  // A connection of its own: a kept one would hold the process open, and no proxy variable applies to it.
  const outgoing = request({ ...options, host: LOOPBACK, agent: false }).on('error', () => {});
  const [response] = await once(outgoing.end(body), 'response');
  return response;
}
