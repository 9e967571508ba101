import { spawn } from 'node:child_process';
import { closeSync } from 'node:fs';
import type { Cause } from '@blackbox/core/model/causes';
import type { Finding } from '@blackbox/core/model/finding';
import { type ProcessId, RUN_VARIABLE } from '@blackbox/core/model/run';
import { endTree } from '@blackbox/core/runs/process-tree';
import { processId } from '@blackbox/core/system/processes';
import { type Command, type Exit, exitOf } from './child.ts';
import type { RecorderLink } from './link.ts';

/** Why a run is ended before its time: a cause, the user's signal, or Blackbox's own failure. */
type Stop = { cause: Cause } | { signal: NodeJS.Signals } | { error: unknown };

type Stdio = (number | 'inherit' | 'ignore')[];

/** Runs a run's children, one at a time, and is the one place where a run is ended early. */
export class Supervisor {
  /** The first reason given, which nothing changes afterwards. */
  stopped: Stop | null = null;
  /** How the last child ended. */
  lastExit: Exit | null = null;
  /** Resolves when the run has been stopped and all its processes are gone. */
  readonly ended: Promise<void>;

  readonly #runId: string;
  readonly #link: RecorderLink;
  #child: ProcessId | null = null;
  #onEnded: (ending: Promise<void>) => void = () => {};

  constructor(runId: string, link: RecorderLink) {
    this.#runId = runId;
    this.#link = link;
    this.ended = new Promise((resolve) => {
      this.#onEnded = resolve;
    });
    link.on('restarted', (found) => this.report(found)).on('lost', (error) => this.stop({ error }));
  }

  /** Takes over the file descriptors in `stdio`. */
  async run({ executable, args, env, cwd }: Command, stdio: Stdio): Promise<Exit> {
    const child = spawn(executable, args, { cwd, env: { ...env, [RUN_VARIABLE]: this.#runId }, stdio });
    for (const fd of new Set(stdio)) if (typeof fd === 'number') closeSync(fd);
    this.#child = child.pid === undefined ? null : processId(child.pid);
    this.#link.tell({ processes: this.#roots });

    const exit = await exitOf(child);
    this.lastExit = exit;
    // A child that ended by itself has cleaned up, and what it left running it meant to. One that was killed has not.
    if (this.stopped) await this.ended;
    else if (exit.signal !== null) await endTree(this.#runId, []);
    return exit;
  }

  report(found: Finding): void {
    this.#link.tell({ findings: [found] });
  }

  stopFor(found: Finding): void {
    if (!this.stopped) this.report(found);
    this.stop({ cause: found.cause });
  }

  stop(reason: Stop): void {
    if (this.stopped) return;
    this.stopped = reason;
    // Codex cleans up after SIGINT and SIGTERM, and after no other.
    const signal = 'signal' in reason && reason.signal === 'SIGINT' ? 'SIGINT' : 'SIGTERM';
    this.#onEnded(endTree(this.#runId, this.#roots, signal).then(() => {}));
  }

  get #roots(): ProcessId[] {
    return this.#child ? [this.#child] : [];
  }

  get child(): ProcessId | null {
    return this.#child;
  }
}
