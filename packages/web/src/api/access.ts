import { asObject, asText } from '@blackbox/core/model/json';
import { signal } from '@preact/signals';

const TOKEN_KEY = 'blackbox.token';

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
  const granted = response?.ok ? asText(asObject(await response.json()).token) : null;
  codeRefused.value = granted === null;
  if (granted === null) return;
  localStorage.setItem(TOKEN_KEY, granted);
  token.value = granted;
}

/** Throws the recorder's own words for any answer but success. */
export async function request(path: string, signal?: AbortSignal, method = 'GET'): Promise<Response> {
  const sent = token.peek();
  const response = await fetch(path, { method, headers: { authorization: `Bearer ${sent}` }, signal }).catch(
    () => {
      throw new Error('The recorder does not answer. Start it with `blackbox up`.');
    },
  );
  if (response.ok) return response;

  if (response.status === 401 && sent === token.peek()) {
    localStorage.removeItem(TOKEN_KEY);
    token.value = null;
  }
  const { error } = asObject(await response.json().catch(() => null));
  throw new Error(asText(error) ?? `The recorder answered ${path} with status ${response.status}.`);
}
