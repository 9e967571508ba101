import { createHmac } from 'node:crypto';

/** Tells equal texts from unequal ones. Without the key, a guess at the text cannot be tested against it. */
export type KeyedHash = (text: string) => string;

export function keyedHash(token: string): KeyedHash {
  // A key of its own, so that no hash is ever a valid proof of the token.
  const key = createHmac('sha256', token).update('content').digest();
  return (text) => createHmac('sha256', key).update(text).digest('hex').slice(0, 16);
}
