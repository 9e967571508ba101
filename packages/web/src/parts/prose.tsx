import { inert } from '@blackbox/core/model/inert';

/** A sentence of the recorder's, whose backticks mark code. All of it stays text. */
export function Prose({ text }: { text: string }) {
  const parts = inert(text).split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}</>;
}
