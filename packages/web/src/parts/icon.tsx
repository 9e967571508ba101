const CIRCLE = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z';

/** Each tone has an outline of its own, so that its colour is never the only sign. */
export const ICON_PATHS = {
  good: `${CIRCLE}M5.4 8.2l1.8 1.8 3.4-3.8`,
  info: `${CIRCLE}M8 7.6V11M8 5.1v.1`,
  careful: 'M8 2 14.5 13.5h-13zM8 6.6v2.7M8 11.4v.1',
  cooldown: 'M4 2h8M4 14h8M5 2v2.5L11 11.5V14M11 2v2.5L5 11.5V14',
  stop: 'M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4zM6 6l4 4M10 6l-4 4',
  blocked: `${CIRCLE}M3.7 3.7l8.6 8.6`,
  light:
    'M8 5a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM8 1v1M8 14v1M1 8h1M14 8h1M3 3l.8.8M12.2 12.2l.8.8M3 13l.8-.8M12.2 3.8 13 3',
  dark: 'M13.8 9.6A6 6 0 1 1 6.4 2.2a5.2 5.2 0 0 0 7.4 7.4z',
  copy: 'M5.5 5.5h8v8h-8zM2.5 10.5v-8h8',
  done: 'M3 8.5l3.2 3.2L13 4.5',
  download: 'M8 2v8M4.8 7 8 10.2 11.2 7M2.5 13.5h11',
  close: 'M3.5 3.5l9 9M12.5 3.5l-9 9',
  retry: 'M13.2 9.5A5.4 5.4 0 1 1 12.4 4.8M13 1.5v3.8H9.2',
  plus: 'M8 3v10M3 8h10',
  minus: 'M3 8h10',
  previous: 'M10 3 5 8l5 5',
  next: 'M6 3l5 5-5 5',
};

export type IconName = keyof typeof ICON_PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICON_PATHS[name]} />
    </svg>
  );
}

export function IconButton({ icon, label, act }: { icon: IconName; label: string; act(): void }) {
  return (
    <button type="button" class="quiet" aria-label={label} title={label} onClick={act}>
      <Icon name={icon} />
    </button>
  );
}
