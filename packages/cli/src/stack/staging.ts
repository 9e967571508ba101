import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Home } from '@blackbox/core/home/paths';
import { type RemoteWrite, remoteWriteBlock, SECRET_FILE } from './remote-write.ts';
import { TARGETS_FILE, writeMounted } from './scrape-target.ts';
import type { Service } from './services.ts';

/** Text by file name. */
type Files = Record<string, string>;

interface Staged {
  files: Files;
  /** Differs once the folder has been deleted and made again, while a container still holds the old one. */
  inode: number;
}

const PACKAGE_ROOT = fileURLToPath(new URL('..', import.meta.url));
const MOUNTED_FOLDER = 0o755;
const GRAFANA_FOLDERS = [
  'grafana/provisioning/datasources',
  'grafana/provisioning/dashboards',
  'grafana/dashboards',
];

/**
 * Copies what the containers mount into the data folder: an engine in a virtual machine may not see
 * the install folder, and an upgrade replaces that. Returns a digest of each service's files.
 */
export function stageFiles(home: Home, remoteWrite: RemoteWrite | null): Record<Service, string> {
  const stageAsShipped = (folder: string): Staged => stage(home, folder, shipped(folder));

  stageAsShipped('compose');
  const prometheus = [
    stage(home, 'prometheus', prometheusFiles(remoteWrite)),
    stageAsShipped('prometheus/rules'),
  ];
  return { prometheus: digestOf(prometheus), grafana: digestOf(GRAFANA_FOLDERS.map(stageAsShipped)) };
}

export function removeStagedSecret(home: Home): void {
  rmSync(join(home.stack, 'prometheus', SECRET_FILE), { force: true });
}

function prometheusFiles(remoteWrite: RemoteWrite | null): Files {
  const files = shipped('prometheus');
  if (remoteWrite) files['prometheus.yml'] += remoteWriteBlock(remoteWrite);
  if (remoteWrite?.secret) files[SECRET_FILE] = remoteWrite.secret;
  return files;
}

function shipped(folder: string): Files {
  const source = join(PACKAGE_ROOT, folder);
  const names = filesIn(source).filter((name) => /\.(ya?ml|json)$/.test(name));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(source, name), 'utf8')]));
}

// The folder itself is never replaced, since a running container would keep the old one.
function stage(home: Home, folder: string, files: Files): Staged {
  const target = join(home.stack, folder);
  mkdirSync(target, { recursive: true });
  chmodSync(target, MOUNTED_FOLDER);

  for (const [name, text] of Object.entries(files)) writeMounted(join(target, name), text);
  for (const name of filesIn(target)) {
    if (!(name in files) && name !== TARGETS_FILE) rmSync(join(target, name));
  }
  return { files, inode: statSync(target).ino };
}

function filesIn(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map(({ name }) => name)
    .sort();
}

// The secret is left out: the digest shows in a label, and Prometheus reads that file at each request.
function digestOf(folders: Staged[]): string {
  const text = JSON.stringify(folders, (name, value) => (name === SECRET_FILE ? undefined : value));
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}
