import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { launchChromium } from '../../src/chromium.ts';
import { BLACKBOX, startRecorder } from '../contenders/recorder.ts';
import { freePort, output } from '../lib/processes.ts';
import type { Row } from '../lib/report.ts';
import { cpuMs } from '../lib/resources.ts';
import { percentile } from '../lib/sampling.ts';
import type { Scratch } from '../lib/scratch.ts';
import { seedHome } from '../lib/seed.ts';

const TURNS = 10_000;
const ROUNDS = 9;
const FRAMES = 240;
const FRAME_MS = 16.7;
const OPEN_MS = 1000;
const MOST_LATE_PERCENT = 5;
const ZOOMS = [
  ['100', '50000000-51000000'],
  ['5,000', '10000000-60000000'],
];

/** Notes the time from the start of navigation to the frame after the one that first holds the timeline and the table. */
const NOTE_OPENING = `window.opening = new Promise((resolve) => {
  const look = () => {
    const isDrawn = document.querySelector('canvas[aria-valuemax="${TURNS}"]') && document.querySelector('tr[aria-selected]');
    requestAnimationFrame(isDrawn ? () => resolve(performance.now()) : look);
  };
  look();
})`;

/** Scrolls the timeline sideways once a frame, and resolves to the times between frames. */
const PAN = `(async () => {
  const canvas = document.querySelector('canvas[aria-label=Timeline]');
  const times = [];
  for (let frame = 0; frame <= ${FRAMES}; frame += 1) {
    times.push(await new Promise(requestAnimationFrame));
    canvas.dispatchEvent(new WheelEvent('wheel', { deltaX: 3, cancelable: true }));
  }
  return times.slice(1).map((time, index) => time - times[index]);
})()`;

/** A long session in headless Chromium. The CPU figures hold on a busy machine, where the others do not. */
export async function* measure(scratch: Scratch): AsyncIterable<Row> {
  seedHome(join(scratch.folder, 'blackbox'), 2, TURNS);
  const { env, pid } = await startRecorder(scratch, `http://127.0.0.1:${await freePort()}`);
  const browser = await launchChromium();
  scratch.onClose(() => browser.close());

  const url = (await output(process.execPath, [BLACKBOX, 'open', '--print'], { env })).trim();
  const page = await browser.newPage({ baseURL: url, viewport: { width: 1440, height: 900 } });
  await page.goto(url);
  await page.getByRole('region', { name: 'Recent sessions' }).waitFor();
  await page.addInitScript(NOTE_OPENING);
  const pageCpuMs = await cpuClockOf(page);

  yield row('Open, the first time', await open(page, ''), OPEN_MS);
  const times: number[] = [];
  const costs: number[] = [];
  for (let round = 0; round < ROUNDS; round += 1) {
    const before = cpuMs(pid);
    times.push(await open(page, ''));
    costs.push(cpuMs(pid) - before + (await pageCpuMs()));
  }
  yield row('Open again', percentile(times, 50), OPEN_MS);
  yield row('CPU to open, recorder and page', percentile(costs, 50), OPEN_MS);

  for (const [turns, zoom] of ZOOMS) {
    await open(page, `?zoom=${zoom}`);
    const before = await pageCpuMs();
    const frames = await page.evaluate<number[]>(PAN);
    const cost = ((await pageCpuMs()) - before) / FRAMES;
    await page.waitForURL(({ searchParams }) => searchParams.get('zoom') !== zoom);
    const late = frames.filter((time) => time > 1.5 * FRAME_MS).length;
    yield {
      ...row(`Late frames, ${turns} turns in view`, (100 * late) / FRAMES, MOST_LATE_PERCENT),
      unit: '%',
    };
    yield row(`CPU a frame, ${turns} turns in view`, cost, FRAME_MS);
  }
}

async function open(page: Page, query: string): Promise<number> {
  await page.goto(`/sessions/session-1${query}`);
  return page.evaluate<number>('window.opening');
}

/** Reads the CPU time of the page's main thread, which starts from 0 at each navigation. */
async function cpuClockOf(page: Page): Promise<() => Promise<number>> {
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('Performance.enable', { timeDomain: 'threadTicks' });
  return async () => {
    const { metrics } = await devTools.send('Performance.getMetrics');
    const seconds = metrics.find(({ name }) => name === 'TaskDuration')?.value;
    if (!seconds) throw new Error('Chromium reports no TaskDuration.');
    return seconds * 1000;
  };
}

function row(work: string, value: number, atMost: number): Row {
  return { work, unit: 'ms', value, target: { atMost } };
}
