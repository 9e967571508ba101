import { formatCount } from '@blackbox/core/model/format';
import { hostKindOf } from '@blackbox/core/model/hosts';
import { GUESSED_WINDOW } from '../../codex/context-windows.ts';
import { failed, ok, skipped, warning } from '../check.ts';
import { targetCheck } from '../codex-check.ts';
import type { Target } from '../codex-setup.ts';
import { LOCAL_SERVERS, type LocalServer } from '../local-servers.ts';
import { probe } from '../probe.ts';

/** Codex's instructions and tools, 40 to 60 KB, take most of this before any work is done. */
const SMALLEST_USEFUL = 16_384;

export const localContext = targetCheck('local-context', async (target, { model, catalogue }) => {
  if (hostKindOf(target.url) !== 'local') return skipped('The server is not a local one.');

  const answers = await Promise.all(LOCAL_SERVERS.map((server) => ask(server, target, model)));
  const found = answers.find((answer) => answer !== null);
  if (!found)
    return skipped('The server states no context size. Ollama and LM Studio do once the model is loaded.');

  const { name, howToRaise, context } = found;
  const believed = catalogue.window(model) ?? GUESSED_WINDOW;
  const has = `${name} has a context of ${formatCount(context)} tokens`;
  if (context < SMALLEST_USEFUL) {
    return failed(
      `${has}, which leaves no room for work after Codex's own instructions.`,
      `First ${howToRaise}, 32,768 or more. Then set model_context_window to the same in Codex's config.`,
    );
  }
  if (context >= believed) return ok(`${has}, and Codex keeps within it.`);
  return warning(
    `${has}, but Codex works to ${formatCount(believed)}. A long session will be refused or cut before it compacts.`,
    `Set model_context_window = ${context} in Codex's config, or ${howToRaise}.`,
  );
});

async function ask(
  server: LocalServer,
  { url, upstream }: Target,
  model: string | null,
): Promise<(LocalServer & { context: number }) | null> {
  const root = url.replace(/(\/v1)*\/responses(\?.*)?$/, '');
  const answer = await probe(root + server.path, upstream).catch(() => null);
  const context = answer && server.contextIn(answer.body, model);
  return context ? { ...server, context } : null;
}
