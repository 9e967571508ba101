import { signal } from '@preact/signals';
import type { ComponentProps } from 'preact';
import { useEffect } from 'preact/hooks';

export const path = signal(location.pathname);
export const query = signal(new URLSearchParams(location.search));

addEventListener('popstate', readAddress);

export function navigate(href: string): void {
  history.pushState(null, '', href);
  readAddress();
  scrollTo(0, 0);
  document.querySelector('main')?.focus({ preventScroll: true });
}

/** Changes the query in place, with no new entry in the history. `null` removes a parameter. */
export function setQuery(changes: Record<string, string | null>): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  if (url.href === location.href) return;
  history.replaceState(null, '', url);
  readAddress();
}

export function sessionHref(id: string): string {
  return `/sessions/${encodeURIComponent(id)}`;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Codex Blackbox`;
  }, [title]);
}

export function Link(
  props: { href: string } & Pick<ComponentProps<'a'>, 'class' | 'title' | 'children' | 'aria-current'>,
) {
  function follow(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(props.href);
  }
  return <a {...props} href={props.href} onClick={follow} />;
}

function readAddress(): void {
  path.value = location.pathname;
  query.value = new URLSearchParams(location.search);
}
