import { join } from 'node:path';
import { asObject, asText, type JsonObject, parseJson } from '@blackbox/core/model/json';
import { readOrEmpty } from './cache.ts';
import type { Installation } from './installation.ts';

/**
 * - `key`: an API key, or no login.
 * - `personal`: a ChatGPT plan with no administrator.
 * - `workspace`: any other ChatGPT plan.
 * - `hidden`: kept where only Codex can read it, so it may be any of these and may change unseen.
 */
export type Login = 'key' | 'personal' | 'workspace' | 'hidden';

const PERSONAL_PLANS = new Set(['free', 'go', 'plus', 'pro']);

/** The keys that decide which account Codex asks about, and where. */
const ACCOUNT_KEYS = ['chatgpt_base_url', 'cli_auth_credentials_store'];

export function loginFile(codex: Pick<Installation, 'home'>): string {
  return join(codex.home, 'auth.json');
}

export function readLogin(codex: Installation, settings: JsonObject, isHeadless: boolean): Login {
  if (isHeadless && codex.env.CODEX_API_KEY?.trim()) return 'key';
  if (codex.env.CODEX_ACCESS_TOKEN?.trim()) return 'hidden';
  if (['keyring', 'auto'].includes(String(settings.cli_auth_credentials_store))) return 'hidden';

  const stored = storedLogin(codex);
  const mode = asText(stored.auth_mode) ?? (stored.tokens && !stored.OPENAI_API_KEY ? 'chatgpt' : 'apikey');
  if (mode === 'apikey') return 'key';
  return PERSONAL_PLANS.has(planOf(stored)) ? 'personal' : 'workspace';
}

/** What Codex sends as `chatgpt-account-id`: empty with a key, and `undefined` where only Codex can tell. */
export function accountOf(codex: Installation, login: Login): string | undefined {
  if (login === 'key') return '';
  if (login === 'hidden') return undefined;
  return asText(asObject(storedLogin(codex).tokens).account_id) ?? undefined;
}

/** For `app-server`, which sees neither the run's profile nor its flags. */
export function accountOverrides(settings: JsonObject): string[] {
  const keys = ACCOUNT_KEYS.filter((key) => asText(settings[key]));
  return keys.map((key) => `${key}=${JSON.stringify(settings[key])}`);
}

function storedLogin(codex: Installation): JsonObject {
  return asObject(parseJson(readOrEmpty(loginFile(codex))));
}

function planOf(stored: JsonObject): string {
  const payload = asText(asObject(stored.tokens).id_token)?.split('.')[1] ?? '';
  const claims = asObject(parseJson(Buffer.from(payload, 'base64url').toString()));
  return asText(asObject(claims['https://api.openai.com/auth']).chatgpt_plan_type) ?? '';
}
