import { formatCount } from '../../model/format.ts';
import { asNumber } from '../../model/json.ts';
import { codesOf, failureDetector } from '../failures.ts';

export const contextExceeded = failureDetector(
  'context_exceeded',
  ({ error, context_window }) => {
    const evidence = { window_tokens: context_window };
    const serverWindow = asNumber(error.evidence.server_context_tokens);
    if (serverWindow === null)
      return { seen: `The prompt did not fit the model's context window${codesOf(error)}`, evidence };

    const tokens = asNumber(error.evidence.prompt_tokens);
    const prompt = tokens === null ? 'The prompt' : `A prompt of ${formatCount(tokens)} tokens`;
    return {
      seen: `${prompt} did not fit the server's context of ${formatCount(serverWindow)}`,
      next_action: `Give the server a larger context, or set \`model_context_window = ${serverWindow}\` so that Codex compacts in time.`,
      evidence,
    };
  },
  { isFinal: true },
);
