import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';

const FIRST_ROWS = 5;

/** The top of a long list, and a button for the rest. */
export function useFirstRows<Row>(rows: Row[]): { shown: Row[]; toggle: ComponentChildren } {
  const [isOpen, setOpen] = useState(false);
  const toggle = rows.length > FIRST_ROWS && (
    <button type="button" class="quiet" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
      {isOpen ? 'Show fewer' : `Show ${rows.length - FIRST_ROWS} more`}
    </button>
  );
  return { shown: isOpen ? rows : rows.slice(0, FIRST_ROWS), toggle };
}
