import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { decide } from '../diagnosis/decide.ts';
import { replay } from '../diagnosis/diagnosis.ts';
import type { Fact } from '../model/fact.ts';
import { type FindingDetails, finding } from '../model/finding.ts';
import { thresholdsWith } from '../model/thresholds.ts';
import type { ToolCall } from '../model/tool.ts';
import { endOf, newTurn, type Turn, totalsOf, turnError } from '../model/turn.ts';
import { addTotals, NO_TOTALS, usageOf } from '../model/usage.ts';
import { buildPostmortem, type Records } from './build.ts';
import { FORMATS } from './formats.ts';
import { renderPostmortem } from './render.ts';

const DAY = 86_400_000;
const USAGE = usageOf({ input: 9000, output: 1000 });

/** Starts at `second`, which is also its id, and lasts two. */
function turnAt(second: number, known: Partial<Turn> = {}): Turn {
  const identity = { id: second, session_id: 'session', thread_id: 'root', started_at: second * 1000 };
  return newTurn({ ...identity, status: 'completed', duration_ms: 2000, usage: USAGE, ...known });
}

function callOf(program: string): ToolCall {
  return {
    call_id: 'call',
    tool: 'exec_command',
    kind: 'command',
    program,
    argument_bytes: 1,
    hash: program,
  };
}

function observed(details: Partial<FindingDetails>): Fact {
  const found = finding('artifact_missing', {
    severity: 'stop',
    summary: 'Missing.',
    at: 99_000,
    ...details,
  });
  return { type: 'observed', at: found.at, finding: found };
}

function recordsOf(turns: Turn[], others: Fact[] = [], project = '/projects/shop'): Records {
  const ofTurns = turns.flatMap((turn): Fact[] => [
    { type: 'turn_started', at: turn.started_at, turn },
    { type: 'turn_ended', at: endOf(turn), turn },
  ]);
  const facts = [...ofTurns, ...others].sort((left, right) => left.at - right.at);
  const thresholds = thresholdsWith();
  const totals = turns.map(totalsOf).reduce(addTotals, NO_TOTALS);
  const session = {
    id: 'session',
    project,
    totals,
    thresholds,
    inFlight: [],
    diagnosis: replay(facts, thresholds),
  };
  return { session, facts, runs: [], spentElsewhere: [] };
}

const reportOf = (...records: Parameters<typeof recordsOf>) => buildPostmortem(recordsOf(...records), DAY);

test('parallel threads count once in the time spent, and each breakdown sums to the totals', () => {
  const report = reportOf([
    turnAt(0, { purpose: 'prewarm', duration_ms: 500 }),
    turnAt(1, { tool_calls: [callOf('npm test')] }),
    turnAt(2, { thread_id: 'child', depth: 1, purpose: 'subagent' }),
    turnAt(10),
  ]);

  expect(report.time).toEqual({ total_ms: 12_000, model_ms: 5000, tool_ms: 6000, other_ms: 1000 });
  expect(report.by_thread.map(({ name }) => name)).toEqual(['main', 'agent 1']);
  expect(report.by_tool).toContainEqual(
    expect.objectContaining({ tool: 'npm test', calls: 1, tool_ms: 7000 }),
  );
  for (const shares of [report.by_purpose, report.by_thread, report.by_tool])
    expect(shares.map(({ totals }) => totals).reduce(addTotals)).toEqual(report.totals);
  expect(report.totals.turns).toBe(3);
  expect(report.turns).toHaveLength(4);
});

test('a retry loses the failed attempt and the pause after it, and a stall what its finding says', () => {
  const stalled = { duration_ms: 70_000, longest_silence_ms: 65_000, error: turnError('stream_stalled') };
  const { lost } = reportOf([turnAt(1, { status: 'failed', ...stalled }), turnAt(75, { retry_of: 1 })]);

  expect(lost).toMatchObject({ retries: 1, retry_ms: 74_000, stall_ms: 65_000 });
});

test('a session that has exited reads the same on any later day, apart from the decision', () => {
  const error = turnError('usage_limit', { retry_at: 2 * DAY, http_status: 429 });
  const records = recordsOf([turnAt(1), turnAt(5, { status: 'failed', usage: null, error })]);
  const [early, late] = [buildPostmortem(records, DAY), buildPostmortem(records, 3 * DAY)];

  expect({ ...early, decision: null }).toEqual({ ...late, decision: null });
  expect(early.decision).toEqual(decide(records.session, DAY));
  expect(late.decision).toEqual(decide(records.session, 3 * DAY));
});

test("today's budget shows in an old session's decision, and nowhere else in its report", () => {
  const records = recordsOf([turnAt(1)]);
  const standing = {
    policy: { day: { max_turns: 5 } },
    flags: {},
    spent: { day: { ...NO_TOTALS, turns: 9 } },
  };
  const report = buildPostmortem(
    { ...records, session: records.session && { ...records.session, standing } },
    DAY,
  );

  expect(report.decision.cause).toBe('budget_exceeded');
  expect({ ...report, decision: null }).toEqual({ ...buildPostmortem(records, DAY), decision: null });
});

describe('quota', () => {
  const turnsReading = (...percents: number[]) =>
    percents.map((used_percent, index) =>
      turnAt(index * 10, { quota: [{ limit: 'codex', window_minutes: 300, used_percent, resets_at: null }] }),
    );

  test.each([
    ['a steady rise is explained', [10, 11, 12, 13, 14], 4, 0],
    ['a jump is not', [10, 11, 12, 32, 33], 23, 19],
    ['a reset starts from nothing', [97, 98, 99, 1, 2], 4, 0],
    ['a late reading is no reset', [10, 12, 11, 13, 14], 4, 0],
    ['two readings are too few to judge', [10, 30], 20, null],
  ])('%s', (_title, percents, moved_percent, estimated_unexplained_percent) => {
    expect(reportOf(turnsReading(...percents)).quota).toMatchObject([
      { moved_percent, estimated_unexplained_percent },
    ]);
  });

  test('a jump is explained by another recorded session, and otherwise called an estimate', () => {
    const records = recordsOf(turnsReading(10, 11, 12, 32, 33));
    const spentElsewhere = Array.from({ length: 19 }, () => ({ at: 25_000, usage: USAGE }));

    expect(renderPostmortem(buildPostmortem(records, DAY), 'text')).toMatch(
      /estimate, no recorded turn explains 83%/,
    );
    expect(buildPostmortem({ ...records, spentElsewhere }, DAY).quota[0]?.estimated_unexplained_percent).toBe(
      0,
    );
  });
});

test('a long session keeps its ending in every format, and only JSON grows with it', () => {
  const turns = Array.from({ length: 3000 }, (_unused, index) => turnAt(index * 3));
  const report = reportOf([...turns, turnAt(9000, { status: 'failed', error: turnError('stream_cut') })]);

  for (const format of ['text', 'markdown', 'html'] as const) {
    const text = renderPostmortem(report, format);
    expect(text).toMatch(/turns left out[\s\S]*\b3001\b.*failed \(stream_cut\)/);
    expect(text.length).toBeLessThan(format === 'html' ? 250_000 : 10_000);
  }
  expect(JSON.parse(renderPostmortem(report, 'json')).turns).toHaveLength(3001);
});

describe('hostile text', () => {
  const attacks = [
    '</td></title></svg><script>alert(1)</script><img src=x onerror="alert(1)">',
    '\u001b[2J\u001b]0;title\u0007\u009b1m\r\n# Heading\n\u202e',
    '![a](http://evil.test/a) [b](javascript:c) | cell | **bold** ``` `<img src=x>`` www.evil.test',
  ];
  const reportWith = (text: string) =>
    reportOf(
      [
        turnAt(1, {
          requested_model: text,
          served_model: text,
          expected_model: 'asked',
          tool_calls: [callOf(text)],
          quota: [{ limit: text, window_minutes: 300, used_percent: 1, resets_at: null }],
        }),
        turnAt(5, { status: 'failed', error: turnError('upstream_error', { message: text }) }),
      ],
      [observed({ summary: text, next_action: text, evidence: { [text]: text } })],
      `/${text}`,
    );
  const tagsIn = (page: string) => page.match(/<\/?\w+| [\w-]+="/g)?.filter((tag) => !tag.endsWith('code'));
  const asPage = (markdown: string) => new MarkdownIt({ html: true, linkify: true }).render(markdown);

  test.each(attacks)('%j changes the structure of no format', (attack) => {
    const [hostile, plain] = [reportWith(`marker ${attack}`), reportWith('marker')];

    for (const format of FORMATS) {
      const text = renderPostmortem(hostile, format);
      expect(text).toContain('marker');
      expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(text.split('\n')).toHaveLength(renderPostmortem(plain, format).split('\n').length);
    }
    expect(tagsIn(renderPostmortem(hostile, 'html'))).toEqual(tagsIn(renderPostmortem(plain, 'html')));
    expect(tagsIn(asPage(renderPostmortem(hostile, 'markdown')))).toEqual(
      tagsIn(asPage(renderPostmortem(plain, 'markdown'))),
    );
    expect(hostile.continue_prompt).not.toContain('marker');
  });
});

test.each([
  ['/home/alice/work/shop', 'Neither /home/alice/work/shop/out.txt nor "/home/alice/.ssh" exists.'],
  ['/Users/alice', 'No file:///Users/alice/out.txt.'],
  ['/srv/people/alice/shop', 'See /srv/people/alice/.codex/config.toml for /srv/people/alice/shop/out.txt.'],
])('a report of %s names no home folder', (project, summary) => {
  const report = reportOf([turnAt(1)], [observed({ summary, evidence: { path: summary } })], project);

  for (const format of ['text', 'markdown', 'html'] as const) {
    expect(renderPostmortem(report, format)).toContain('/out.txt');
    expect(renderPostmortem(report, format)).not.toContain('alice');
  }
});

test('the renderers bundle for a browser', async () => {
  const entryPoints = [fileURLToPath(new URL('render.ts', import.meta.url))];
  const { errors } = await build({ entryPoints, bundle: true, platform: 'browser', write: false });

  expect(errors).toEqual([]);
});
