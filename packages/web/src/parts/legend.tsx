import { TOKEN_KINDS } from '@blackbox/core/model/usage';
import { colorOf } from '../shell/theme.ts';

export interface Look {
  label: string;
  /** A name in tokens.css. */
  color: string;
  /** Stripes an area or dashes a line, to tell it from its neighbours without colour. */
  hatched?: boolean;
}

/** From the bottom of a stack to its top. */
export const TOKEN_LOOKS = [
  { label: 'Cached input', color: 'pale-blue', countOf: TOKEN_KINDS.cached_input },
  { label: 'Uncached input', color: 'blue', countOf: TOKEN_KINDS.uncached_input },
  { label: 'Reasoning', color: 'violet', hatched: true, countOf: TOKEN_KINDS.reasoning_output },
  { label: 'Visible output', color: 'teal', countOf: TOKEN_KINDS.visible_output },
];

export function Legend({ looks }: { looks: Look[] }) {
  return (
    <ul class="legend">
      {looks.map((look) => (
        <li key={look.label}>
          <Swatch look={look} />
          {look.label}
        </li>
      ))}
    </ul>
  );
}

export function Swatch({ look: { color, hatched } }: { look: Look }) {
  return <span class={hatched ? 'swatch hatched' : 'swatch'} style={{ background: `var(--${color})` }} />;
}

const patterns = new Map<string, CanvasPattern>();

/** The canvas's counterpart of a swatch. */
export function fillOf({ color, hatched }: Look): string | CanvasPattern {
  const solid = colorOf(color);
  const pattern = hatched && (patterns.get(solid) ?? stripes(solid));
  if (!pattern) return solid;
  patterns.set(solid, pattern);
  return pattern;
}

function stripes(color: string): CanvasPattern | null {
  const size = 6;
  const tile = new OffscreenCanvas(size, size).getContext('2d');
  if (!tile) return null;
  tile.fillStyle = color;
  tile.strokeStyle = color;
  tile.lineWidth = 2;
  tile.stroke(new Path2D('M-3 3 3-3M0 6 6 0M3 9 9 3'));
  tile.globalAlpha = 0.35;
  tile.fillRect(0, 0, size, size);
  return tile.createPattern(tile.canvas, 'repeat');
}
