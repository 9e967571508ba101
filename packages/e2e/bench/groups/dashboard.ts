import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { launchChromium } from '../../src/chromium.ts';
import { BLACKBOX, startRecorder } from '../contenders/recorder.ts';
import { freePort, output } from '../lib/processes.ts';
import type { Row } from '../lib/report.ts';
import { percentile } from '../lib/sampling.ts';
import type { Scratch } from '../lib/scratch.ts';
import { seedHome } from '../lib/seed.ts';

const TURNS = 10_000;
const ROUNDS = 9;
const FRAMES = 240;
const FRAME_MS = 1000 / 60;
/** Half of the session, and some hundred turns of it. */
const ZOOMS = { '5,000': '10000000-60000000', '100': '50000000-51000000' };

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

/** A long session in headless Chromium, served by the built recorder. */
export async function* measure(scratch: Scratch): AsyncIterable<Row> {
  seedHome(join(scratch.folder, 'blackbox'), 2, TURNS);
  const { env } = await startRecorder(scratch, `http://127.0.0.1:${await freePort()}`);
  const browser = await launchChromium();
  scratch.onClose(() => browser.close());

  const url = (await output(process.execPath, [BLACKBOX, 'open', '--print'], { env })).trim();
  const page = await browser.newPage({ baseURL: url, viewport: { width: 1440, height: 900 } });
  await page.goto(url);
  await page.getByRole('region', { name: 'Recent sessions' }).waitFor();
  await page.addInitScript(NOTE_OPENING);

  const openings: number[] = [];
  for (let round = 0; round <= ROUNDS; round += 1) openings.push(await open(page, ''));
  const [first = 0, ...later] = openings;
  yield { work: 'Open 10,000 turns, first', unit: 'ms', value: first, target: { atMost: 1000 } };
  yield {
    work: 'Open 10,000 turns, again',
    unit: 'ms',
    value: percentile(later, 50),
    target: { atMost: 1000 },
  };

  for (const [turns, zoom] of Object.entries(ZOOMS)) {
    await open(page, `?zoom=${zoom}`);
    const frames = await page.evaluate<number[]>(PAN);
    await page.waitForURL(({ searchParams }) => searchParams.get('zoom') !== zoom);
    const late = frames.filter((time) => time > 1.5 * FRAME_MS).length;
    yield {
      work: `Late frames panning, ${turns} in view`,
      unit: '%',
      value: (100 * late) / frames.length,
      others: { 'median frame, ms': percentile(frames, 50), p95: percentile(frames, 95) },
      target: { atMost: 5 },
    };
  }
}

async function open(page: Page, query: string): Promise<number> {
  await page.goto(`/sessions/session-1${query}`);
  return page.evaluate<number>('window.opening');
}
