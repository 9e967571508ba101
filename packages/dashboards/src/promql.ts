/** The labels that name one recorder. Across a fleet, `instance` is the same loopback address. */
const RECORDER = 'job, instance, host';
/** A life is one recorder process, named by its start time. Within it, counters only grow. */
const LIFE = `${RECORDER}, life`;

/** A metric of ours, narrowed by the dashboard's variables. */
export function series(name: string, ...matchers: string[]): string {
  return `codex_blackbox_${name}{${['job=~"$job"', 'instance=~"$instance"', 'host=~"$host"', ...matchers].join(', ')}}`;
}

const STARTED = series('start_time_seconds');
/** Grafana makes this one step and one scrape long, and never under four scrapes. */
const WINDOW = '$__rate_interval';

/**
 * What a counter gained in the dashboard's time range: for each life, its last value, less its first
 * if the life began before the range. `increase()` would extrapolate, and miss a series' first value.
 */
export function total(counter: string, ...labels: string[]): string {
  const byLife = (values: string, started: string): string =>
    `${sumBy([RECORDER, ...labels], values)}
      * on (${RECORDER}) group_left (life) ${lives(started)}`;
  const older = (started: string): string => lives(`${started} < $__from / 1000`);

  // When Prometheus restarts with the recorder, the last life's series stay visible for five minutes.
  const present = byLife(
    `${counter} and timestamp(${counter}) >= on (${RECORDER}) group_left () ${STARTED}`,
    STARTED,
  );
  // In a subquery `timestamp()` takes minutes on Prometheus 2.42, so steps that see two lives are skipped.
  const onlyStart = `min_over_time(${STARTED}[${WINDOW}]) == max_over_time(${STARTED}[${WINDOW}])`;
  const past = steps(byLife(`last_over_time(${counter}[${WINDOW}])`, onlyStart));
  const stepsOfOlderLives = `count_over_time(${steps(older(onlyStart))})`;

  // The present value covers the time since the last step, once a life has a first value to take from it.
  const last = `(${present})
    unless on (${LIFE}) (${older(STARTED)} unless ${stepsOfOlderLives})
  or max_over_time(${past})`;
  // A series that missed some of its life's steps was born within the range, and started from 0.
  const first = `min_over_time(${past})
    and count_over_time(${past})
      == on (${LIFE}) group_left () ${stepsOfOlderLives}`;

  return sumBy(labels, `\n  ${last}\n  or -${sumBy(labels, `\n    ${first}\n  `)}\n`);
}

/**
 * What a counter gained in the window before each point of a graph. A series that is new in the window
 * counts whole, whether its recorder has just started or was being scraped without it.
 */
export function recent(counter: string, ...labels: string[]): string {
  return sumBy(
    labels,
    `
  last_over_time(${counter}[${WINDOW}])
    and on (${RECORDER}) min_over_time(${STARTED}[${WINDOW}]) > time() - $__rate_interval_ms / 1000
  or (${counter} unless ${counter} offset ${WINDOW})
    and on (${RECORDER}) ${STARTED} offset ${WINDOW}
  or increase(${counter}[${WINDOW}])
`,
  );
}

export function perMinute(gain: string): string {
  return `${gain} * 60000 / $__rate_interval_ms`;
}

export function perHour(gain: string): string {
  return `${gain} * 3600000 / $__rate_interval_ms`;
}

export type Gain = typeof total | typeof recent;

/** With nothing observed a quantile is NaN, which the comparison leaves out. */
export function quantile(share: number, gain: Gain, histogram: string): string {
  return `histogram_quantile(${share}, ${gain(series(`${histogram}_bucket`), 'le')}) >= 0`;
}

export function ratio(part: string, whole: string): string {
  return `${part}\n/ (${whole} > 0)`;
}

/** For a card whose series do not exist until there is something to count. */
export function orZero(query: string): string {
  return `${query} or vector(0)`;
}

/** Leaves out the labels that counted nothing. */
export function ranked(query: string): string {
  return `sort_desc(${query} > 0)`;
}

/** Turns each start time into a `life` label, on a series whose value is 1. */
function lives(started: string): string {
  return `count_values by (${RECORDER}) ("life", ${started})`;
}

function steps(query: string): string {
  return `(${query})[$__range:$__interval]`;
}

function sumBy(labels: string[], query: string): string {
  return labels.length > 0 ? `sum by (${labels.join(', ')}) (${query})` : `sum(${query})`;
}
