import { fstatSync } from 'node:fs';
import { type Finding, finding } from '@blackbox/core/model/finding';
import { formatBytes } from '@blackbox/core/model/format';
import { afterAwake } from '@blackbox/core/system/awake-clock';
import { listProcesses, stdinOffset, writesToOurStdin } from '@blackbox/core/system/processes';
import type { CommandLine } from '../codex/command-line.ts';
import { createPipe } from './pipes.ts';

export type StdinPolicy = 'auto' | 'wait' | 'close';

export interface Input {
  stdio: number | 'inherit' | 'ignore';
  /** Resolves when Codex has been given all that it will get. */
  complete: Promise<void>;
}

interface InputEvents {
  say(message: string): void;
  onFinding(found: Finding): void;
  /** Input came after stdin had been closed as idle. */
  onLate(found: Finding): void;
}

const IDLE_MS = 3000;
const NOTICE_AFTER_MS = 10_000;

/** What Codex gets as its stdin. Alone, it reads that to the end even with a prompt in hand, and so can wait for ever. */
export function openInput(policy: StdinPolicy, prompt: CommandLine['prompt'], events: InputEvents): Input {
  const at = (stdio: Input['stdio']): Input => ({ stdio, complete: Promise.resolve() });
  if (policy === 'close') return at('ignore');

  const stats = fstatSync(0);
  const isOptional = policy === 'auto' && prompt === 'argument';
  if (stats.isFIFO() || stats.isSocket()) return relay(isOptional, events);
  if (!stats.isFile() || !isOptional) return at('inherit');

  // A file that has been read in part feeds the caller's `while read` loop.
  if (stdinOffset() > 0) return at('ignore');
  if (stats.size > 0) events.say(appended(stats.size));
  return at('inherit');
}

/** A prompt of Blackbox's own, for a resumed attempt. */
export function inputOf(text: string): Input {
  const { childEnd, stream } = createPipe('to_child');
  stream.on('error', () => {}).end(text);
  return { stdio: childEnd, complete: Promise.resolve() };
}

function relay(isOptional: boolean, events: InputEvents): Input {
  const { childEnd, stream } = createPipe('to_child');
  const { stdin } = process;
  let size = 0;

  const complete = new Promise<void>((resolve) => {
    const notice = setTimeout(() => {
      events.say(
        `Codex is waiting for the end of its stdin (${formatBytes(size)} so far).${isOptional ? ' `--stdin close` does without it.' : ''}`,
      );
    }, NOTICE_AFTER_MS);
    const cancelIdle = afterAwake(IDLE_MS, () => isOptional && size === 0 && !isPipeline() && closeAsIdle());

    function finish(): void {
      clearTimeout(notice);
      cancelIdle();
      stream.end();
      resolve();
    }

    function closeAsIdle(): void {
      stdin.unpipe(stream);
      finish();
      const summary =
        'Stdin was left open and sent nothing for 3 s, so Blackbox closed it and Codex went on.';
      const found = finding('stdin_idle', { severity: 'info', active: false, at: Date.now(), summary });
      events.onFinding(found);
      events.say(`stdin_idle: ${summary} ${found.next_action}`);
      stdin.once('data', (bytes: Buffer) => events.onLate(late(bytes.length))).resume();
    }

    stdin.on('error', finish).on('end', () => {
      if (isOptional && size > 0 && !stream.writableEnded) events.say(appended(size));
      finish();
    });
  });

  stream.on('error', () => stdin.unpipe(stream));
  stdin.pipe(stream, { end: false });
  stdin.on('data', (bytes: Buffer) => {
    size += bytes.length;
  });
  return { stdio: childEnd, complete };
}

/** In a shell's pipeline the writer is a sibling, which will end. A caller that forgot its pipe is an ancestor. */
function isPipeline(): boolean {
  const all = listProcesses();
  const self = all.find(({ pid }) => pid === process.pid);
  const line = new Set(self ? [self] : []);
  for (const { parent } of line) for (const entry of all) if (entry.pid === parent) line.add(entry);

  const isSibling = (entry: (typeof all)[number]): boolean =>
    entry.parent === self?.parent && entry.group === self.group;
  const isPipe = fstatSync(0).isFIFO();
  return all.some(
    (entry) => !line.has(entry) && (writesToOurStdin(entry.pid) ?? (isPipe && isSibling(entry))),
  );
}

function appended(size: number): string {
  return `Codex appends the ${formatBytes(size)} on stdin to the prompt. \`--stdin close\` leaves it out.`;
}

function late(size: number): Finding {
  const summary = `Input arrived on stdin (${formatBytes(size)} or more) after it had been closed as idle. The run was stopped, since Codex never saw it.`;
  return finding('stdin_late', { severity: 'stop', at: Date.now(), summary, evidence: { bytes: size } });
}
