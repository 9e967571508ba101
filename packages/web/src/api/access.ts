import { asObject, asText, type JsonObject } from '@blackbox/core/model/json';
import { signal } from '@preact/signals';

const TOKEN_KEY = 'blackbox.token';
const NO_RECORDER = 'The recorder does not answer. Start it with `blackbox up`.';

/** `null` while signed out. */
export const token = signal(localStorage.getItem(TOKEN_KEY));

/** Whether the sign-in URL that opened this page was spent or too old. */
export const codeRefused = signal(false);

// Signing in from one tab signs in the others.
addEventListener('storage', () => {
  token.value = localStorage.getItem(TOKEN_KEY);
});

export async function signInFromAddress(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get('code');
  if (code === null) return;
  history.replaceState(null, '', location.pathname + location.search);

  const response = await fetch('/api/sign-in', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ code }),
  }).catch(() => null);
  const granted = response?.ok ? asText((await fieldsOf(response)).token) : null;
  codeRefused.value = granted === null;
  if (granted === null) return;
  localStorage.setItem(TOKEN_KEY, granted);
  token.value = granted;
}

/** Throws the recorder's own words for any answer but success. */
export async function request(path: string, signal?: AbortSignal, method = 'GET'): Promise<Response> {
  const held = token.peek();
  const challenge = await challengeNow(signal);
  const authorization = `Bearer ${await passFor(held ?? '', challenge)}`;
  const response = await reach(path, { method, headers: { authorization }, signal });
  if (response.ok) return response;

  // A recorder that has started since the challenge refuses the pass, and would take the token.
  const isRefused = response.status === 401 && challenge === (await challengeNow(signal));
  if (isRefused && held === token.peek()) {
    localStorage.removeItem(TOKEN_KEY);
    token.value = null;
  }
  const error = asText((await fieldsOf(response)).error);
  throw new Error(error ?? `The recorder answered ${path} with status ${response.status}.`);
}

async function challengeNow(signal?: AbortSignal): Promise<string> {
  const challenge = asText((await fieldsOf(await reach('/api/challenge', { signal }))).challenge);
  if (challenge === null) throw new Error(NO_RECORDER);
  return challenge;
}

/** Any program can take the port while the recorder is down, so the token itself is never sent. */
async function passFor(held: string, challenge: string): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(`${held}:${challenge}`));
  const hex = Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, '0')).join('');
  return `${Number.parseInt(held, 10)}.${hex}`;
}

function reach(path: string, options: RequestInit): Promise<Response> {
  return fetch(path, options).catch(() => {
    throw new Error(NO_RECORDER);
  });
}

async function fieldsOf(response: Response): Promise<JsonObject> {
  return asObject(await response.json().catch(() => null));
}
