import { join } from 'node:path';
import { EXIT, UserError } from '@blackbox/core/model/errors';
import { NO_CONFIDENCES, redactMessage } from '@blackbox/core/privacy/redact';
import { InvalidConfig } from '../../codex/app-server.ts';
import { UnreadableConfig } from '../../codex/layers.ts';
import { type Check, failed, type Outcome, ok, skipped } from '../check.ts';
import type { CodexSetup } from '../codex-setup.ts';

const LOAD_ERROR = /^Error loading configuration: (.+)/m;
const NO_CODEX: number[] = [EXIT.notFound, EXIT.notRunnable];

export const codexConfig: Check = {
  name: 'codex-config',
  run: (machine) => machine.codex().then(describe, explain),
};

function describe({ installation, provider, model, loginStatus }: CodexSetup): Outcome {
  const error = LOAD_ERROR.exec(loginStatus)?.[1];
  if (error?.includes('wire_api')) return skipped('Codex stops reading it at `wire_api`.');
  if (error) return rejected(error);

  const file = join(installation.home, 'config.toml');
  return ok(`Provider ${provider.id}, ${model ? `model ${model}` : "Codex's default model"}; set in ${file}`);
}

function explain(error: unknown): Outcome {
  if (error instanceof UserError && NO_CODEX.includes(error.exitCode)) return skipped('Codex does not run.');
  if (error instanceof InvalidConfig) return rejected(error.message);
  if (error instanceof UnreadableConfig)
    return failed(`${error.message}.`, 'Correct it; starting `codex` shows the line.');
  throw error;
}

/** Codex quotes the value that it rejects. */
function rejected(error: string): Outcome {
  return failed(
    `Codex rejects its config: ${redactMessage(error, NO_CONFIDENCES)}`,
    'Correct that setting, or remove it.',
  );
}
