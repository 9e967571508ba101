import { formatCount } from '@blackbox/core/model/format';
import { GUESSED_WINDOW } from '../../codex/context-windows.ts';
import { ok, warning } from '../check.ts';
import { codexCheck } from '../codex-check.ts';

export const contextWindow = codexCheck('context-window', ({ model, catalogue }) => {
  if (model === null) return ok('Codex knows the window of its default model.');

  const window = catalogue.window(model);
  if (window !== null) return ok(`Codex works to ${formatCount(window)} tokens with ${model}.`);
  return warning(
    `Codex does not know ${model}, and guesses ${formatCount(GUESSED_WINDOW)} tokens. ` +
      'It may compact too late, and Blackbox cannot say how full the context is.',
    "Put `model_context_window = N`, the model's context in tokens, at the top of Codex's config.toml or profile.",
  );
});
