import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { asNumber, asObject, asText, type JsonObject, parseJson } from '@blackbox/core/model/json';
import type { Installation } from './installation.ts';

interface Call {
  method: string;
  params?: JsonObject;
}

interface Answer {
  /** Empty after an error. Can hold secrets. */
  result: JsonObject;
  /** `code` is null where Codex gave no answer at all. */
  error: { code: number | null; message: string } | null;
}

interface Conversation {
  /** Config overrides, as `-c` takes them. */
  overrides?: string[];
  calls: Call[];
  timeoutMs: number;
}

/** `app-server` could not load the config, and went on with defaults: its answers mean nothing. */
export class InvalidConfig extends Error {}

const INITIALIZE: Call = {
  method: 'initialize',
  params: { clientInfo: { name: 'codex_blackbox', version: '1' }, capabilities: { experimentalApi: true } },
};

/** Starts `codex app-server` on stdio, makes the calls and ends it. Gives one answer for each call. */
export async function askAppServer(codex: Installation, conversation: Conversation): Promise<Answer[]> {
  const { overrides = [], calls, timeoutMs } = conversation;
  const args = [...overrides.flatMap((override) => ['-c', override]), 'app-server'];
  const child = spawn(codex.executable, args, {
    env: codex.env,
    cwd: codex.cwd,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const lines = createInterface({ input: child.stdout });
  const send = (message: object): void => void child.stdin.write(`${JSON.stringify(message)}\n`);

  let silence = 'Codex exited without an answer';
  const giveUp = (reason: string): void => {
    silence = reason;
    lines.close();
  };
  const timer = setTimeout(giveUp, timeoutMs, `Codex gave no answer in ${timeoutMs / 1000} s`);
  child.on('error', (error) => giveUp(error.message));
  // A Codex that has exited shows as the end of its output.
  child.stdin.on('error', () => {});

  const answers = new Map<number, Answer>();
  send({ id: 'start', ...INITIALIZE });
  for await (const line of lines) {
    const message = asObject(parseJson(line));
    if (message.id === 'start') {
      send({ method: 'initialized' });
      for (const [id, call] of calls.entries()) send({ id, ...call });
    } else if (typeof message.id === 'number' && !('method' in message)) {
      answers.set(message.id, toAnswer(message));
    }
    if (answers.size === calls.length) break;
  }

  clearTimeout(timer);
  child.stdin.end();
  child.stdout.destroy();
  child.kill('SIGTERM');
  child.unref();

  const rejection = [...answers.values()].find(({ error }) =>
    error?.message.includes('invalid configuration'),
  );
  if (rejection) throw new InvalidConfig(rejection.error?.message.trim());
  return calls.map((_call, id) => answers.get(id) ?? { result: {}, error: { code: null, message: silence } });
}

function toAnswer({ result, error }: JsonObject): Answer {
  if (error === undefined) return { result: asObject(result), error: null };
  const { code, message } = asObject(error);
  return { result: {}, error: { code: asNumber(code), message: asText(message) ?? 'no reason given' } };
}
