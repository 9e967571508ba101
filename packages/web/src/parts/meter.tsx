/** A picture of a figure that stands beside it in words. `color` is a name in tokens.css. */
export function Meter({ ratio, color = 'blue' }: { ratio: number; color?: string }) {
  const width = ratio > 0 ? `max(2px, ${Math.min(1, ratio) * 100}%)` : '0';
  return (
    <span class="meter" aria-hidden="true">
      <span class="meter-fill" style={{ width, background: `var(--${color})` }} />
    </span>
  );
}
