import { messageOf } from '@blackbox/core/model/errors';
import { asArray, asObject, asText, type JsonObject, parseJson } from '@blackbox/core/model/json';
import { originAt } from './services.ts';

// Each probe resolves to what is wrong, or to `null`.

const JOB = 'codex-blackbox';
const DASHBOARD = 'codex-blackbox-main';
const DATA_SOURCE = 'codex-blackbox-prometheus';
const TIMEOUT_MS = 5000;

export function scrapeProblem(port: number, recorderPort: number): Promise<string | null> {
  return probe(`${originAt(port)}/api/v1/targets?state=active`, ({ data }) => {
    const target = asArray(asObject(data).activeTargets)
      .map(asObject)
      .find(
        ({ scrapePool, scrapeUrl }) => scrapePool === JOB && String(scrapeUrl).includes(`:${recorderPort}/`),
      );
    if (target?.health === 'up') return null;
    const error = asText(target?.lastError);
    return error ? `It cannot scrape the recorder: ${error}.` : 'It has not scraped the recorder yet.';
  });
}

export function dashboardProblem(port: number): Promise<string | null> {
  return probe(`${originAt(port)}/api/dashboards/uid/${DASHBOARD}`, ({ dashboard }) =>
    asObject(dashboard).uid === DASHBOARD ? null : `It does not serve the dashboard ${DASHBOARD}.`,
  );
}

/** Asks as a panel does, through the data source's plugin. */
export function dataSourceProblem(port: number): Promise<string | null> {
  const query = { refId: 'A', datasource: { uid: DATA_SOURCE }, expr: `up{job="${JOB}"}`, instant: true };
  const request = {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ from: 'now-5m', to: 'now', queries: [query] }),
  };
  function judge({ results }: JsonObject): string | null {
    const [frame] = asArray(asObject(asObject(results).A).frames);
    const [times] = asArray(asObject(asObject(frame).data).values);
    return asArray(times).length > 0 ? null : 'A query through its data source finds no recorder.';
  }
  return probe(`${originAt(port)}/api/ds/query`, judge, request);
}

async function probe(
  url: string,
  judge: (answer: JsonObject) => string | null,
  request: RequestInit = {},
): Promise<string | null> {
  try {
    const response = await fetch(url, {
      ...request,
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const text = await response.text();
    if (response.ok) return judge(asObject(parseJson(text)));
    return `${url} answers ${response.status}: ${text.trim().slice(0, 200)}`;
  } catch (error) {
    return `${url} does not answer (${messageOf(asObject(error).cause ?? error)}).`;
  }
}
