import { existsSync } from 'node:fs';
import { loginFile } from '../../codex/login.ts';
import { ok, warning } from '../check.ts';
import { codexCheck } from '../codex-check.ts';
import { HAS_LOGIN } from './login.ts';

export const keyOverride = codexCheck('key-override', ({ installation, loginStatus }) => {
  const isSet = (variable: string): boolean => Boolean(installation.env[variable]?.trim());

  if (isSet('CODEX_API_KEY') && HAS_LOGIN.test(loginStatus)) {
    return warning(
      'CODEX_API_KEY is set, so `codex exec` bills that key in place of your login. The TUI does not.',
      'Unset CODEX_API_KEY, unless that is what you want.',
    );
  }
  if (isSet('CODEX_ACCESS_TOKEN') && existsSync(loginFile(installation))) {
    return warning(
      'CODEX_ACCESS_TOKEN is set, so Codex uses that token in place of your login.',
      'Unset CODEX_ACCESS_TOKEN, unless that is what you want.',
    );
  }
  return ok('No key in the environment overrides the login.');
});
