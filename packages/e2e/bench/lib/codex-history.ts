import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runs, says } from '@blackbox/simulator/reply';
import { prepareScratchCodex } from '@blackbox/simulator/scratch-codex';
import { startSimulator } from '@blackbox/simulator/server';
import { story } from '@blackbox/simulator/story';
import { output } from './processes.ts';
import type { Scratch } from './scratch.ts';

interface CodexHistory {
  codexHome: string;
  bytes: number;
  totalTokens: number;
}

const SESSION_SPACING_MS = 2 * 3_600_000;
const LINE_SPACING_MS = 5000;

/** One session of real Codex, copied with new ids and dates. Each turn runs a command that prints `outputBytes`. */
export async function writeCodexHistory(
  scratch: Scratch,
  sessions: number,
  turns: number,
  outputBytes: number,
): Promise<CodexHistory> {
  const steps = Array.from({ length: turns - 1 }, (_unused, index) => {
    const quota = [300, 10_080].map((windowMinutes) => ({
      windowMinutes,
      usedPercent: Math.floor((index * 60) / windowMinutes),
      resetAt: 1_900_000_000,
    }));
    return runs(`seq ${index}000 999999 | head -c ${outputBytes}`, { quota });
  });
  const simulator = await startSimulator(story([...steps, says('Done.')]));
  const codex = prepareScratchCodex(join(scratch.folder, `history-${sessions}`), {
    origin: simulator.origin,
    login: 'chatgpt',
  });
  const args = ['exec', '--sandbox', 'danger-full-access', 'Go'];
  await output('codex', args, { cwd: codex.project, env: { ...scratch.env, ...codex.env } }).finally(
    simulator.close,
  );

  const folder = join(codex.codexHome, 'sessions');
  const name =
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).find((path) => path.endsWith('.jsonl')) ?? '';
  // A model that has a price, since pricing is part of the work.
  const template = readFileSync(join(folder, name), 'utf8').replace(/"model":"[^"]+"/g, '"model":"gpt-5.5"');
  rmSync(folder, { recursive: true });

  for (let age = 1; age <= sessions; age += 1) writeCopy(folder, template, name.slice(-42, -6), age);
  return {
    codexHome: codex.codexHome,
    bytes: sessions * Buffer.byteLength(template),
    totalTokens: sessions * simulator.served.total_tokens,
  };
}

function writeCopy(folder: string, template: string, templateId: string, age: number): void {
  const start = Date.now() - age * SESSION_SPACING_MS;
  const hex = start.toString(16).padStart(12, '0');
  const id = `${hex.slice(0, 8)}-${hex.slice(8)}${templateId.slice(13)}`;
  let line = 0;
  const text = template
    .replaceAll(templateId, id)
    .replaceAll('"resp_', `"resp_${hex}`)
    .replace(
      /^\{"timestamp":"[^"]+"/gm,
      () => `{"timestamp":"${new Date(start + line++ * LINE_SPACING_MS).toISOString()}"`,
    );

  const time = new Date(start).toISOString();
  const day = join(folder, ...time.slice(0, 10).split('-'));
  mkdirSync(day, { recursive: true });
  writeFileSync(join(day, `rollout-${time.slice(0, 19).replaceAll(':', '-')}-${id}.jsonl`), text);
}
