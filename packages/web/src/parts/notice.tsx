import type { ComponentChildren } from 'preact';
import { Command } from './action.tsx';
import { Prose } from './prose.tsx';

interface NoticeProps {
  title: string;
  /** What to run next. */
  command?: string;
  children?: ComponentChildren;
}

/** Stands in for a whole view. */
export function Notice({ title, command, children }: NoticeProps) {
  return (
    <div class="notice">
      <h1>{title}</h1>
      <p class="muted">{children}</p>
      {command && <Command text={command} />}
    </div>
  );
}

/** What a view shows until its first answer has come. */
export function Pending({ error }: { error: string | null }) {
  if (error === null) return <p class="notice muted">Loading…</p>;
  return (
    <Notice title="This view cannot be shown">
      <Prose text={error} />
    </Notice>
  );
}
