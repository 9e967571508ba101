import { createHmac } from 'node:crypto';
import { readTextIfPresent, writeAtomically } from '../../home/files.ts';
import type { Home } from '../../home/paths.ts';
import { ensureToken, readToken } from '../../home/token.ts';
import { asObject, parseJson } from '../../model/json.ts';

/** A place in the chain: an entry's number and hash. */
export interface Link {
  number: number;
  hash: string;
}

/** Stands for the entries that `prune` has deleted, and remembers how many faults it saw in them. */
export interface PruneMark extends Link {
  faults: number;
}

export const ORIGIN: PruneMark = { number: 0, hash: '', faults: 0 };

/** Holds the log's key. It is not the token, which a user may replace. */
export class Signer {
  readonly #key: string;
  readonly #sealPath: string;

  private constructor(key: string, home: Home) {
    this.#key = key;
    this.#sealPath = home.auditSeal;
  }

  static find(home: Home): Signer | null {
    const key = readToken({ ...home, token: home.auditKey });
    return key === null ? null : new Signer(key, home);
  }

  static create(home: Home): Signer {
    const signer = new Signer(ensureToken({ ...home, token: home.auditKey }), home);
    signer.seal(ORIGIN);
    return signer;
  }

  hashOf(kind: 'entry' | 'seal' | 'mark', text: string): string {
    return createHmac('sha256', this.#key).update(`${kind}:${text}`).digest('hex');
  }

  /** A chain cannot show that its end is gone, so its last link is also kept outside the database. */
  seal({ number, hash }: Link): void {
    writeAtomically(this.#sealPath, `${this.signed('seal', { number, hash })}\n`);
  }

  /** `null` where the seal is missing or forged. */
  sealed(): Link | null {
    return this.opened('seal', readTextIfPresent(this.#sealPath) ?? '');
  }

  signed(kind: 'seal' | 'mark', link: Link): string {
    return JSON.stringify({ ...link, signature: this.hashOf(kind, JSON.stringify(link)) });
  }

  opened<Signed extends Link>(kind: 'seal' | 'mark', text: string): Signed | null {
    const { signature, ...link } = asObject(parseJson(text));
    return signature === this.hashOf(kind, JSON.stringify(link)) ? (link as unknown as Signed) : null;
  }
}
