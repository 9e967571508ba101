import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { linkSync, rmSync, writeFileSync } from 'node:fs';
import { codeOf, UserError } from '../model/errors.ts';
import type { Ports } from './address.ts';
import { readTextIfPresent } from './files.ts';
import { type Home, PRIVATE_FILE, unwritable } from './paths.ts';

export function readToken(home: Home): string | null {
  return readTextIfPresent(home.token)?.trim() || null;
}

/** The data folder's token, made on first use. Of two processes that race, both end up with the winner's. */
export function ensureToken(home: Home): string {
  const existing = readToken(home);
  if (existing) return existing;

  const draft = `${home.token}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, `${randomBytes(32).toString('base64url')}\n`, { mode: PRIVATE_FILE });
    linkSync(draft, home.token);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw unwritable(home, error);
  } finally {
    rmSync(draft, { force: true });
  }

  const token = readToken(home);
  if (!token) throw new UserError(`${home.token} is empty. Delete it, and Blackbox makes a new one.`);
  return token;
}

/** Shows that a listener knows the token and holds both ports, without giving the token away. */
export function proofOf(token: string, nonce: string, ports: Ports): string {
  return createHmac('sha256', token).update(`${nonce}:${ports.proxy}:${ports.api}`).digest('hex');
}

export function isSameSecret(given: string, expected: string): boolean {
  const [left, right] = [Buffer.from(given), Buffer.from(expected)];
  return left.length === right.length && timingSafeEqual(left, right);
}
