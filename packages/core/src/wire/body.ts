import { StringDecoder } from 'node:string_decoder';
import { createParser, type EventSourceParser } from 'eventsource-parser';
import { LARGEST_INSPECTED_EVENT } from './limits.ts';
import { parseWithinLimits } from './scan.ts';

/**
 * Reads the decoded body of an HTTP reply. It goes by the first character and not by `Content-Type`,
 * which the ChatGPT backend leaves out of its event streams.
 */
export class BodyReader {
  readonly #decoder = new StringDecoder();
  readonly #parser: EventSourceParser;
  #shape: 'undecided' | 'events' | 'whole' | 'too_large';
  #text = '';

  constructor(isError: boolean, onEvent: (data: string) => void) {
    this.#shape = isError ? 'whole' : 'undecided';
    this.#parser = createParser({
      maxBufferSize: LARGEST_INSPECTED_EVENT,
      onEvent: ({ data }) => onEvent(data),
      onError: ({ type }) => {
        if (type === 'max-buffer-size-exceeded') this.#shape = 'too_large';
      },
    });
  }

  /** Whether it has held anything but an event stream that could be followed. */
  get isOpaque(): boolean {
    return this.#shape === 'whole' || this.#shape === 'too_large';
  }

  get hasGivenUp(): boolean {
    return this.#shape === 'too_large';
  }

  /** Drops what it holds, and reads no more. */
  giveUp(): void {
    this.#shape = 'too_large';
    this.#text = '';
    this.#parser.reset();
  }

  write(bytes: Buffer): void {
    if (this.#shape === 'too_large') return;
    const text = this.#decoder.write(bytes);
    if (this.#shape === 'events') {
      this.#parser.feed(text);
      return;
    }

    this.#text += text;
    if (this.#text.length > LARGEST_INSPECTED_EVENT) this.giveUp();
    else if (this.#shape === 'undecided') this.#decide();
  }

  /** The body, where it was no event stream: its JSON value, or else its text. */
  end(): unknown {
    // A stream whose lines end in a bare CR holds its last event back until it sees what follows.
    if (this.#shape === 'events') this.#parser.feed('\n');
    return this.#shape === 'whole' ? (parseWithinLimits(this.#text) ?? this.#text) : undefined;
  }

  #decide(): void {
    const start = this.#text.trimStart();
    this.#text = start;
    if (start.length < 'retry:'.length) return;
    this.#shape = /^(data|event|id|retry)?:/.test(start) ? 'events' : 'whole';
    if (this.#shape === 'whole') return;
    this.#text = '';
    this.#parser.feed(start);
  }
}
