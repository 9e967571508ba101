// `npm run screenshots -- [FOLDER]`: retakes the pictures in docs/images, from the demo's records and two live runs.
// With a folder, it puts every view there instead: light, dark and narrow.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { prepareScratchCodex } from '@blackbox/simulator/scratch-codex';
import { startSimulator } from '@blackbox/simulator/server';
import type * as Upng from '@pdf-lib/upng';
import type { Page } from 'playwright-core';
import { BLACKBOX } from '../../bench/contenders/recorder.ts';
import { freePort, output } from '../../bench/lib/processes.ts';
import { ROOT, Scratch } from '../../bench/lib/scratch.ts';
import { launchChromium } from '../chromium.ts';
import { BUSY, EVENTFUL, type LiveRun } from './live-runs.ts';

interface Look {
  theme: 'light' | 'dark';
  width: number;
}

const PALETTE_COLORS = 256;
const LOOKS: Record<string, Look> = {
  light: { theme: 'light', width: 1280 },
  dark: { theme: 'dark', width: 1280 },
  narrow: { theme: 'light', width: 400 },
};

const [folder] = process.argv.slice(2);
const scratch = new Scratch();
const home = join(scratch.folder, 'records');
const ports = { BLACKBOX_PROXY_PORT: String(await freePort()), BLACKBOX_API_PORT: String(await freePort()) };
const blackboxEnv = { ...ports, BLACKBOX_HOME: home, PATH: scratch.env.PATH };
// The recorder is detached, so Ctrl-C does not reach it.
process.once('SIGINT', () => scratch.close().finally(() => process.exit(130)));

try {
  await output(process.execPath, [BLACKBOX, 'demo', '--keep', home], { env: scratch.env });
  writeFileSync(join(home, 'config.toml'), '[thresholds]\nstall_warning = "4s"\n', { mode: 0o600 });
  scratch.onClose(() => blackbox('down', '--force'));
  const page = await signedInPage();

  await startRun(EVENTFUL);
  const card = page.getByRole('article', { name: EVENTFUL.project });
  await card.getByText('context_high').waitFor();
  await startRun(BUSY);
  await card.getByText('stream_stalled').waitFor();
  const session = String(await card.getByRole('link').getAttribute('href'));
  await (folder ? takeEveryView(page, session, folder) : takeForDocs(page, session));
} finally {
  await scratch.close();
}

function blackbox(...args: string[]): Promise<string> {
  return output(process.execPath, [BLACKBOX, ...args], { env: { ...scratch.env, ...blackboxEnv } });
}

async function signedInPage(): Promise<Page> {
  const browser = await launchChromium();
  scratch.onClose(() => browser.close());
  const url = (await blackbox('open', '--print')).trim();
  const page = await browser.newPage({
    baseURL: url,
    deviceScaleFactor: folder ? 1 : 2,
    locale: 'en-GB',
    timezoneId: 'UTC',
  });
  page.setDefaultTimeout(120_000);
  await page.goto(url);
  return page;
}

async function startRun({ project, model, flags, scenario }: LiveRun): Promise<void> {
  const simulator = await startSimulator(scenario());
  scratch.onClose(() => simulator.close());
  const codex = prepareScratchCodex(join(scratch.folder, project), {
    origin: simulator.origin,
    login: 'chatgpt',
    project,
  });
  const args = [
    BLACKBOX,
    'run',
    ...flags,
    'codex',
    'exec',
    '--sandbox',
    'workspace-write',
    '-m',
    model,
    'Do the task.',
  ];
  scratch.adopt(
    spawn(process.execPath, args, {
      cwd: codex.project,
      env: { ...codex.env, ...blackboxEnv },
      stdio: 'ignore',
    }),
  );
}

async function takeForDocs(page: Page, session: string): Promise<void> {
  await show(page, session, { theme: 'dark', width: 1280 });
  await takeDownTo(page, 'Tokens per turn', 'session.png');
  await show(page, '/', { theme: 'light', width: 1280 });
  await takeDownTo(page, 'Quota', 'now.png');
}

async function takeDownTo(page: Page, panel: string, file: string): Promise<void> {
  const { y = 0, height = 0 } = (await page.getByRole('region', { name: panel }).boundingBox()) ?? {};
  const clip = { x: 0, y: 0, width: 1280, height: y + height + 13 };
  const picture = await page.screenshot({ clip, fullPage: true, animations: 'disabled' });
  writeFileSync(join(ROOT, 'docs/images', file), withPalette(picture));
}

/** Far smaller, and no different to the eye. */
function withPalette(png: Buffer): Uint8Array {
  const { decode, encode, toRGBA8 }: typeof Upng = createRequire(import.meta.url)('@pdf-lib/upng').default;
  const image = decode(new Uint8Array(png).buffer);
  return new Uint8Array(encode(toRGBA8(image), image.width, image.height, PALETTE_COLORS));
}

async function takeEveryView(page: Page, session: string, target: string): Promise<void> {
  const views = { session, turn: `${session}?turn=12`, now: '/', overview: '/overview' };
  for (const [view, path] of Object.entries(views)) {
    for (const [name, look] of Object.entries(LOOKS)) {
      await show(page, path, look);
      await page.screenshot({ path: resolve(target, `${view}-${name}.png`), fullPage: view !== 'turn' });
    }
  }
}

async function show(page: Page, path: string, { theme, width }: Look): Promise<void> {
  await page.setViewportSize({ width, height: 900 });
  await page.emulateMedia({ colorScheme: theme });
  await page.goto(path);
  await page.locator('h1').waitFor();
  await page.evaluate('document.fonts.ready');
}
