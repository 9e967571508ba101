import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runs, says } from '@blackbox/simulator/reply';
import { prepareScratchCodex } from '@blackbox/simulator/scratch-codex';
import { startSimulator } from '@blackbox/simulator/server';
import { story } from '@blackbox/simulator/story';
import { expect, onTestFinished, test } from 'vitest';
import { output } from '../bench/lib/processes.ts';
import { ROOT } from '../bench/lib/scratch.ts';

const PATH = [join(ROOT, 'node_modules/.bin'), dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);

test('a packed tarball, installed globally, records a real Codex run and plays the demo', async () => {
  const scratch = scratchFolder();
  const tarball = await npm(ROOT, 'pack', '--silent', '--pack-destination', scratch);

  const prefix = await installGlobally(join(scratch, tarball.trim()), scratch);

  expectWholePackage(prefix);
  await expectRecordedRun(prefix, scratch);
  const env = { PATH, HOME: scratch };
  const demo = await output(join(prefix, 'bin/blackbox'), ['demo', 'tool-loop'], { cwd: scratch, env });
  expect(demo).toContain('expected tool_loop, named tool_loop');
});

test('the last commit, installed globally from a git URL, records a real Codex run', async () => {
  const scratch = scratchFolder();
  const commit = await output('git', ['rev-parse', 'HEAD'], { cwd: ROOT, env: process.env });

  const prefix = await installGlobally(`git+${pathToFileURL(ROOT)}#${commit.trim()}`, scratch);

  expectWholePackage(prefix);
  await expectRecordedRun(prefix, scratch);
});

function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'blackbox-install-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

async function installGlobally(source: string, scratch: string): Promise<string> {
  const prefix = join(scratch, 'prefix');
  await npm(scratch, 'install', '--global', '--prefix', prefix, source);
  return prefix;
}

function expectWholePackage(prefix: string): void {
  const installed = join(prefix, 'lib/node_modules/codex-blackbox');
  const dist = join(installed, 'dist');
  for (const command of ['blackbox', 'codex-blackbox']) {
    expect(realpathSync(join(prefix, 'bin', command))).toBe(join(dist, 'blackbox.js'));
  }
  expect(readdirSync(join(installed, 'node_modules'))).not.toContain('@openai');
  expect(readFileSync(join(dist, 'THIRD-PARTY-NOTICES.txt'), 'utf8')).toContain('http-proxy-middleware');
  expect(unreachableScripts(dist)).toEqual([]);
}

/** The scripts that no entry point leads to: chunks of some earlier build. */
function unreachableScripts(dist: string): string[] {
  const scripts = readdirSync(dist).filter((name) => name.endsWith('.js'));
  const reached = new Set(scripts.filter((name) => /^(blackbox|hook|recorder|.+\.worker)\.js$/.test(name)));
  for (const script of reached) {
    const source = readFileSync(join(dist, script), 'utf8');
    for (const name of scripts) if (source.includes(`"./${name}"`)) reached.add(name);
  }
  return scripts.filter((name) => !reached.has(name));
}

async function expectRecordedRun(prefix: string, scratch: string): Promise<void> {
  const simulator = await startSimulator(story([runs('echo hello'), says('It printed hello.')]));
  onTestFinished(() => simulator.close());
  const codex = prepareScratchCodex(scratch, { origin: simulator.origin });
  const env = { ...codex.env, PATH, BLACKBOX_HOME: join(scratch, 'blackbox') };
  const blackbox = (...args: string[]) =>
    output(join(prefix, 'bin/blackbox'), args, { cwd: codex.project, env });

  try {
    expect(await blackbox('run', '--rules', 'secrets', 'codex', 'exec', 'Say hello')).toBe(
      'It printed hello.\n',
    );
    expect(simulator.served.turns).toBe(2);
    expect(JSON.parse(await blackbox('audit', '--json')).entries).toMatchObject([{ outcome: 'allow' }]);
    expect(JSON.parse(await blackbox('status', '--json')).totals).toMatchObject(simulator.served);
  } finally {
    await blackbox('down');
  }
}

function npm(cwd: string, ...args: string[]): Promise<string> {
  return output('npm', args, { cwd, env: process.env });
}
