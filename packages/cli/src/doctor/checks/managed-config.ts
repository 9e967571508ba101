import { failed, ok } from '../check.ts';
import { codexCheck } from '../codex-check.ts';

export const managedConfig = codexCheck('managed-config', ({ provider }) =>
  provider.fixedBy === null
    ? ok("No administrator's setting fixes the provider's URL.")
    : failed(
        `${provider.fixedBy} fixes the base URL of "${provider.id}", so its requests would bypass the recorder.`,
        'Ask your administrator to make that URL a default, or select another provider. Until then `run` refuses.',
      ),
);
