import { createHash, createHmac, randomBytes } from 'node:crypto';
import { isSameSecret } from '../home/token.ts';
import type { SignIn, SignInCode } from './views.ts';

/** The owner holds the data folder's token. A viewer is a signed-in browser, which may read, and answer an `ask`. */
export type Role = 'owner' | 'viewer';

const CODE_LIFE_MS = 2 * 60_000;
const VIEWER_LIFE_MS = 7 * 86_400_000;

export class Access {
  /** New with each start. A page sends a pass made of this and its token, which is worthless once this recorder is gone. */
  readonly challenge = randomBytes(24).toString('base64url');
  readonly #token: string;
  readonly #port: number;
  /** Each unspent code, with the time at which it lapses. */
  readonly #codes = new Map<string, number>();

  constructor(token: string, port: number) {
    this.#token = token;
    this.#port = port;
  }

  newCode(now: number): SignInCode {
    for (const [code, expiresAt] of this.#codes) if (expiresAt <= now) this.#codes.delete(code);
    const fresh = { code: randomBytes(24).toString('base64url'), expires_at: now + CODE_LIFE_MS };
    this.#codes.set(fresh.code, fresh.expires_at);
    return fresh;
  }

  /** Spends the code. `null` where it is unknown, spent or too old. */
  signIn(code: string, now: number): SignIn | null {
    const isValid = now < (this.#codes.get(code) ?? 0);
    this.#codes.delete(code);
    const expiresAt = now + VIEWER_LIFE_MS;
    return isValid ? { token: this.#viewerToken(expiresAt), expires_at: expiresAt } : null;
  }

  roleOf(authorization: string | undefined, now: number): Role | null {
    const given = /^Bearer (\S+)$/.exec(authorization ?? '')?.[1] ?? '';
    if (isSameSecret(given, this.#token)) return 'owner';
    const expiresAt = Number.parseInt(given, 10);
    const token = this.#viewerToken(expiresAt);
    const pass = `${expiresAt}.${createHash('sha256').update(`${token}:${this.challenge}`).digest('hex')}`;
    return now < expiresAt && (isSameSecret(given, pass) || isSameSecret(given, token)) ? 'viewer' : null;
  }

  /**
   * Signed, not stored, so it outlives the recorder. The key differs from that of `/health`, which signs for anyone.
   * It holds the port, so that a program on the old port gets no pass for a recorder that has moved.
   */
  #viewerToken(expiresAt: number): string {
    const signature = createHmac('sha256', `viewer:${this.#token}`).update(`${expiresAt}:${this.#port}`);
    return `${expiresAt}.${signature.digest('base64url')}`;
  }
}
