import type { IncomingHttpHeaders } from 'node:http';
import type { Transport } from '../model/turn.ts';
import type { Destination } from './routes.ts';

// The proxy publishes and the recorder subscribes. Apart from `admit` and a turn's `cut`, nothing here
// can change or delay the traffic, and nothing here throws.

/** A model request over HTTP, or a socket that carries them. */
export interface Exchange extends Destination {
  transport: Transport;
  headers: IncomingHttpHeaders;
}

export type Closure =
  | { by: 'client' }
  | { by: 'upstream'; how: 'end' | 'reset' | 'close'; closeCode?: number }
  | { by: 'connection'; error: unknown };

export interface TurnObserver {
  /** The whole request, as it was forwarded; `null` where it was too large to keep. */
  onRequest(chunks: Buffer[] | null): void;
  /** Over HTTP: whether the request is being held until a connection can be made. */
  onHeld(isHeld: boolean): void;
  /** `status` is `null` for the headers of a socket's handshake. */
  onHeaders(status: number | null, headers: IncomingHttpHeaders): void;
  /** Over HTTP: a piece of the body, still encoded. */
  onBytes(bytes: Buffer): void;
  /** On a socket: one message. Answers whether the turn is still open. */
  onMessage(message: Buffer): boolean;
  onClosed(closure: Closure): void;
}

export type UpgradeFailure = { status: number; headers: IncomingHttpHeaders; body: Buffer } | Closure;

export interface Witness {
  /**
   * The one check before a model request is forwarded: a refusal's text, or the turn's observer.
   * `frame` is a socket's message. `cut` breaks the exchange off, so that Codex retries.
   */
  admit(exchange: Exchange, frame: Buffer | null, cut: () => void): TurnObserver | string;
  onUpgrade(exchange: Exchange): void;
  onUpgradeFailed(exchange: Exchange, failure: UpgradeFailure, durationMs: number): void;
  onUnreachable(exchange: Exchange, error: unknown): void;
  onReached(exchange: Exchange): void;
}
