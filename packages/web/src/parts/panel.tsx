import type { ComponentChildren } from 'preact';

interface PanelProps {
  title: string;
  note?: ComponentChildren;
  controls?: ComponentChildren;
  /** For content that runs from edge to edge, as a table does. */
  flush?: boolean;
  children: ComponentChildren;
}

export function Panel({ title, note, controls, flush, children }: PanelProps) {
  return (
    <section class="panel" aria-label={title}>
      <header class="panel-head">
        <h2>{title}</h2>
        <span class="panel-note">{note}</span>
        {controls && <div class="controls">{controls}</div>}
      </header>
      {flush ? children : <div class="panel-body">{children}</div>}
    </section>
  );
}

/** A strip of `Stat`s. */
export function Stats({ children }: { children: ComponentChildren }) {
  return <dl class="panel stats">{children}</dl>;
}

export function Stat({
  label,
  value,
  note,
}: {
  label: string;
  value: ComponentChildren;
  note?: ComponentChildren;
}) {
  return (
    <div class="stat">
      <dt class="stat-label">{label}</dt>
      <dd class="stat-value">{value}</dd>
      {note && <dd class="stat-note">{note}</dd>}
    </div>
  );
}
