import { existsSync } from 'node:fs';
import { type Browser, chromium } from 'playwright-core';

const USUAL_PLACES = [
  '/usr/bin/chromium',
  '/usr/bin/google-chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

export const HOW_TO_GET_CHROMIUM = 'Install Chromium or Chrome, or set CHROMIUM to its path.';

export function findChromium(): string | undefined {
  const named = process.env.CHROMIUM;
  return (named ? [named] : USUAL_PLACES).find((path) => existsSync(path));
}

/** Headless, and able to look up no name, so that nothing but 127.0.0.1 is reached. */
export function launchChromium(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(`No browser was found. ${HOW_TO_GET_CHROMIUM}`);
  return chromium.launch({
    executablePath,
    args: ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}
