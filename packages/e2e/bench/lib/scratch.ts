import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../../../..');

/** One group's folder and processes, all gone once it is closed. */
export class Scratch {
  readonly folder = mkdtempSync(join(tmpdir(), 'blackbox-bench-'));
  /** A whole environment, with none of the user's settings or credentials. */
  readonly env = {
    PATH: [join(ROOT, 'node_modules/.bin'), process.env.PATH].join(delimiter),
    HOME: this.folder,
    CODEX_HOME: this.folder,
  };
  readonly #endings: (() => Promise<unknown>)[] = [];

  onClose(ending: () => Promise<unknown>): void {
    this.#endings.push(ending);
  }

  adopt<Child extends ChildProcess>(child: Child): Child {
    this.onClose(async () => {
      if (child.kill()) await once(child, 'exit');
    });
    return child;
  }

  async close(): Promise<void> {
    for (const ending of this.#endings.splice(0).reverse()) await ending().catch(console.error);
    rmSync(this.folder, { recursive: true, force: true });
  }
}
