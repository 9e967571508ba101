import { asObject } from '@blackbox/core/model/json';
import { failed, ok } from '../check.ts';
import { codexCheck } from '../codex-check.ts';

export const wireApi = codexCheck('wire-api', ({ config }) => {
  // One such provider keeps Codex from starting, whichever is in use.
  const outdated = Object.entries(asObject(config.settings.model_providers))
    .filter(([, definition]) => (asObject(definition).wire_api ?? 'responses') !== 'responses')
    .map(([id]) => `[model_providers.${id}]`);

  return outdated.length === 0
    ? ok('Every provider uses the Responses API.')
    : failed(
        `Codex will not start: wire_api is not "responses" in ${outdated.join(' and ')}.`,
        'Set wire_api = "responses". A server that offers only Chat Completions needs an update, or a gateway.',
      );
});
