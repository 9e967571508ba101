import { formatCount } from '@blackbox/core/model/format';

const CLEAR_LINE = '\r\x1b[K';
const WIDTH = 20;

/** One line on stderr, where that is a terminal. It draws when told, so it moves during synchronous work too. */
export class ProgressBar {
  readonly #title: string;
  #isDrawn = false;

  constructor(title: string) {
    this.#title = title;
  }

  show(done: number, all: number): void {
    if (done >= all || !process.stderr.isTTY || process.env.TERM === 'dumb') return;
    const bar = '█'.repeat(Math.round((done / all) * WIDTH)).padEnd(WIDTH, '·');
    const line = `${bar} ${formatCount(done)} of ${formatCount(all)}  ${this.#title}`;
    process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
    this.#isDrawn = true;
  }

  clear(): void {
    if (this.#isDrawn) process.stderr.write(CLEAR_LINE);
  }
}
