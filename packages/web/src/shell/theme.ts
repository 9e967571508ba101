import { computed, effect, signal } from '@preact/signals';

type Theme = 'light' | 'dark';

const THEME_KEY = 'blackbox.theme';
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const system = signal<Theme>(prefersDark.matches ? 'dark' : 'light');
const chosen = signal(localStorage.getItem(THEME_KEY));
const resolved = new Map<string, string>();

export const theme = computed<Theme>(() =>
  chosen.value === 'light' || chosen.value === 'dark' ? chosen.value : system.value,
);

prefersDark.addEventListener('change', ({ matches }) => {
  system.value = matches ? 'dark' : 'light';
});

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

/** Choosing the system's own theme goes back to following the system. */
export function switchTheme(): void {
  const next = theme.value === 'dark' ? 'light' : 'dark';
  if (next === system.value) localStorage.removeItem(THEME_KEY);
  else localStorage.setItem(THEME_KEY, next);
  chosen.value = localStorage.getItem(THEME_KEY);
}

/** A colour of tokens.css by its name, for a canvas, which knows no variables. */
export function colorOf(name: string): string {
  const key = `${theme.value} ${name}`;
  const known = resolved.get(key);
  if (known) return known;

  const probe = document.body.appendChild(document.createElement('i'));
  probe.style.colorScheme = theme.value;
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  resolved.set(key, color);
  return color;
}
