import type { OverviewView } from '@blackbox/core/api/views';
import { formatWallTime, LOCAL_ZONE } from '@blackbox/core/model/calendar';
import { inert } from '@blackbox/core/model/inert';
import { Choice } from '../parts/choice.tsx';
import { projectLabel } from '../parts/names.ts';
import { navigate, query, setQuery } from '../shell/address.tsx';

const ALL = 'all';
const USUAL_RANGE = '7d';
const RANGES = [
  ['6h', '6 h'],
  ['24h', '24 h'],
  ['7d', '7 days'],
  ['30d', '30 days'],
  ['90d', '90 days'],
  [ALL, 'All'],
] as const;

/** The page's query is the route's, with a default range and the browser's time zone. */
export function overviewPath(): string {
  const parameters = new URLSearchParams(query.value);
  if (since() === ALL) parameters.delete('since');
  else parameters.set('since', since());
  parameters.set('timezone', Intl.DateTimeFormat().resolvedOptions().timeZone);
  return `/api/overview?${parameters}`;
}

/** This view with some parameters changed. */
export function hrefWith(changes: Record<string, string>): string {
  return `/overview?${new URLSearchParams({ ...Object.fromEntries(query.value), ...changes })}`;
}

/** An entry in the history, so that Back zooms out again. */
export function zoomTo(from: number, to: number): void {
  const time = (at: number): string => localTime(at, 'minute').replace(' ', 'T');
  navigate(hrefWith({ since: time(from), until: time(to) }));
}

/** A folder's own name, unless another project has it too. */
export function projectLabelAmong(project: string, projects: string[]): string {
  const label = projectLabel(project);
  return projects.some((other) => other !== project && projectLabel(other) === label)
    ? inert(project)
    : label;
}

export function Filters({ view }: { view: OverviewView | null }) {
  const { models = [], projects = [] } = view?.choices ?? {};
  return (
    <div class="controls">
      <Choice<string>
        label="Range"
        options={RANGES}
        value={query.value.has('until') ? '' : since()}
        onChange={(range) => setQuery({ since: range === USUAL_RANGE ? null : range, until: null })}
      />
      <span class="dates">
        <DateField name="since" label="First day" at={view?.since} />
        <span class="muted">to</span>
        <DateField name="until" label="Last day" at={view ? view.until - 1 : undefined} />
      </span>
      <span class="controls">
        <Pick name="model" label="Model" options={models} labelOf={inert} />
        <Pick
          name="project"
          label="Project"
          options={projects}
          labelOf={(one) => projectLabelAmong(one, projects)}
        />
      </span>
    </div>
  );
}

function DateField({ name, label, at }: { name: string; label: string; at: number | undefined }) {
  const chosen = /^\d{4}-\d\d-\d\d$/.exec(query.value.get(name) ?? '')?.[0];
  const shown = chosen ?? (at === undefined ? '' : localTime(at, 'day'));
  return (
    <input
      type="date"
      aria-label={label}
      min="2000-01-01"
      value={shown}
      // A year is typed a digit at a time, and is no date until the last.
      onChange={({ currentTarget: field }) =>
        field.value && field.validity.valid && setQuery({ [name]: field.value })
      }
    />
  );
}

interface PickProps {
  name: string;
  label: string;
  options: string[];
  labelOf(option: string): string;
}

function Pick({ name, label, options, labelOf }: PickProps) {
  const chosen = query.value.get(name) ?? '';
  return (
    <select
      aria-label={label}
      class={chosen ? 'narrowed' : undefined}
      value={chosen}
      onChange={({ currentTarget }) => setQuery({ [name]: currentTarget.value || null })}
    >
      <option value="">All {name}s</option>
      {[...new Set([...options, chosen])].filter(Boolean).map((option) => (
        <option key={option} value={option}>
          {labelOf(option)}
        </option>
      ))}
    </select>
  );
}

function since(): string {
  return query.value.get('since') || USUAL_RANGE;
}

function localTime(at: number, last: 'day' | 'minute'): string {
  return formatWallTime(LOCAL_ZONE.wallTimeOf(at), last);
}
