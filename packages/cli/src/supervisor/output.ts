import { fstatSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Finding, finding } from '@blackbox/core/model/finding';
import { formatDuration } from '@blackbox/core/model/format';
import { messageText } from '../output/terminal.ts';
import { Outlet } from './outlet.ts';
import { createPipe } from './pipes.ts';

const TAIL_BYTES = 16 * 1024;
// A process that a child left running can hold its pipe open for ever. What the child wrote is read well within this.
const LONGEST_WAIT_FOR_END_MS = 250;

/** Where one of a child's streams goes. */
interface Tap {
  stdio: number | 'inherit';
  /** Call after the child has exited. Resolves with the last of what it wrote: nothing, on a terminal. */
  tail(): Promise<string>;
}

const TERMINAL: Tap = { stdio: 'inherit', tail: async () => '' };

/** A headless run's stdout and stderr: always drained, and watched for a reader that has stopped reading. */
export class Output {
  /** By `performance.now()`. */
  firstByteAt: number | null = null;
  readonly #stderr = new Outlet(process.stderr);
  // After `2>&1` they are one stream, and stay one, so that their order is kept.
  readonly #stdout = isSameFile(1, 2) ? this.#stderr : new Outlet(process.stdout);
  readonly #blockedSince = new Map<string, number>();

  constructor(onFinding: (found: Finding) => void) {
    this.#watch(this.#stderr, 'stderr', onFinding);
    if (this.#stdout !== this.#stderr) this.#watch(this.#stdout, 'stdout', onFinding);
  }

  /** A terminal stays a terminal. */
  tapsForCodex(): { stdout: Tap; stderr: Tap } {
    const stderr = process.stderr.isTTY ? TERMINAL : this.#tap(this.#stderr);
    if (this.#stdout === this.#stderr) return { stdout: stderr, stderr };
    return { stdout: process.stdout.isTTY ? TERMINAL : this.#tap(this.#stdout), stderr };
  }

  /** All that a check prints goes to stderr, since stdout is Codex's alone. */
  tapForCheck(): Tap {
    return this.#tap(this.#stderr);
  }

  /** Blackbox's own words, after all that has been passed on so far. */
  say(message: string): void {
    this.writeLines(messageText(message));
  }

  writeLines(text: string): void {
    this.#stderr.write(Buffer.from(text));
  }

  async flushed(): Promise<void> {
    await Promise.all([this.#stdout.flushed(), this.#stderr.flushed()]);
  }

  #tap(outlet: Outlet): Tap {
    const { childEnd, stream } = createPipe('from_child');
    const closed = new Promise((resolve) => stream.on('close', resolve));
    let tail = Buffer.alloc(0);

    stream.on('data', (bytes: Buffer) => {
      this.firstByteAt ??= performance.now();
      tail = Buffer.concat([tail, bytes.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
      if (outlet.write(bytes)) return;
      stream.pause();
      outlet.once('empty', () => stream.resume());
    });
    // The child learns that nobody reads, as it would have alone.
    const drop = (): void => void stream.destroy();
    outlet.once('closed', drop);

    async function finish(): Promise<string> {
      do await Promise.race([closed, sleep(LONGEST_WAIT_FOR_END_MS, null, { ref: false })]);
      while (stream.isPaused() && !stream.destroyed);
      outlet.off('closed', drop);
      drop();
      return tail.toString();
    }
    return { stdio: childEnd, tail: finish };
  }

  #watch(outlet: Outlet, name: string, onFinding: (found: Finding) => void): void {
    let hasSaid = false;
    outlet.on('blocked', () => {
      this.#blockedSince.set(name, performance.now());
      const summary = `Nothing is reading this run's ${name}. Its output is kept, but the run cannot end until it is read.`;
      const found = finding('output_blocked', {
        severity: 'careful',
        at: Date.now(),
        summary,
        evidence: { stream: name },
      });
      onFinding(found);
      if (!hasSaid) this.say(`output_blocked: ${summary} ${found.next_action}`);
      hasSaid = true;
    });

    outlet.on('unblocked', () => {
      const waited = Math.round(performance.now() - (this.#blockedSince.get(name) ?? 0));
      this.#blockedSince.delete(name);
      if (this.#blockedSince.size > 0) return;
      const summary = `This run's ${name} went unread for over ${formatDuration(waited)}. No output was lost.`;
      onFinding(
        finding('output_blocked', {
          severity: 'info',
          active: false,
          at: Date.now(),
          summary,
          evidence: { stream: name },
        }),
      );
    });
  }
}

function isSameFile(left: number, right: number): boolean {
  const [one, other] = [fstatSync(left), fstatSync(right)];
  return one.dev === other.dev && one.ino === other.ino;
}
