import { asText, type JsonObject } from '@blackbox/core/model/json';
import { definitionOf } from '../../codex/providers.ts';
import { failed, type Outcome, ok, skipped, warning } from '../check.ts';
import { codexCheck } from '../codex-check.ts';
import type { CodexSetup } from '../codex-setup.ts';

/** In the status line. Codex 0.177 has words of its own for a key. */
export const HAS_LOGIN = /^(Logged in|API key configured)/m;
const SIGN_IN = 'Run `codex login`.';

export const login = codexCheck('login', (setup) => {
  const { provider, config, installation } = setup;
  const definition = definitionOf(provider.id, config.settings);
  const variable = asText(definition.env_key);

  if (variable) return keyInVariable(variable, installation.env);
  if (provider.kind === 'openai' || definition.requires_openai_auth === true) return codexLogin(setup);
  return ok(
    `Provider ${provider.id} ${hasOwnToken(definition) ? 'has a token of its own' : 'takes no login'}.`,
  );
});

function keyInVariable(variable: string, env: NodeJS.ProcessEnv): Outcome {
  if (env[variable]?.trim()) return ok(`A key from ${variable}.`);

  // A common slip is to put the key itself there.
  return /^[A-Z][A-Z0-9_]*$/.test(variable)
    ? failed(`The provider takes its key from ${variable}, which is not set.`, `Export ${variable}.`)
    : failed(
        "The provider's env_key names no variable that is set.",
        'Set env_key to the name of a variable, not to the key, and export that variable.',
      );
}

function hasOwnToken({ experimental_bearer_token, auth, aws }: JsonObject): boolean {
  return Boolean(experimental_bearer_token || auth || aws);
}

/** The status line holds a part of the key, so none of it is repeated. */
function codexLogin({ loginStatus, provider, installation }: CodexSetup): Outcome {
  if (/^Logged in using ChatGPT/m.test(loginStatus)) return ok('Signed in with ChatGPT.');
  if (/^(Logged in using an API key|API key configured)/m.test(loginStatus))
    return ok('Signed in with an API key.');
  if (HAS_LOGIN.test(loginStatus)) return ok('Signed in.');
  if (/^Error loading configuration/m.test(loginStatus)) return skipped("Codex's config does not load.");
  if (!/^Not logged in/m.test(loginStatus)) return failed('Codex cannot read its login.', SIGN_IN);

  const { env } = installation;
  if (env.CODEX_API_KEY?.trim()) return ok('A key from CODEX_API_KEY, which only `codex exec` reads.');
  // A gateway of the user's own may need none.
  return (provider.baseUrl === null ? failed : warning)(
    `Codex is not signed in${env.OPENAI_API_KEY ? ', and OPENAI_API_KEY alone does not sign it in' : ''}.`,
    SIGN_IN,
  );
}
