// `npm run bench -- [GROUP…]`: each file in groups/ is a group, and exports `measure`.
import { readdirSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { basename, join } from 'node:path';
import { formatRow, type Row } from './lib/report.ts';
import { Scratch } from './lib/scratch.ts';

interface Group {
  measure(scratch: Scratch): AsyncIterable<Row>;
}

const known = readdirSync(join(import.meta.dirname, 'groups')).map((file) => basename(file, '.ts'));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));

if (unknown) quit(`There is no group "${unknown}". Choose from: ${known.join(', ')}.`);
if (process.platform !== 'linux') quit('The benchmarks read /proc, so they need Linux.');

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]}`);
for (const name of asked.length > 0 ? asked : known) await runGroup(name);

async function runGroup(name: string): Promise<void> {
  const group: Group = await import(`./groups/${name}.ts`);
  const scratch = new Scratch();
  // The recorder is detached, so Ctrl-C does not reach it.
  const interrupt = () => scratch.close().finally(() => process.exit(130));
  process.once('SIGINT', interrupt);

  console.log(`\n${name}`);
  try {
    for await (const row of group.measure(scratch)) console.log(formatRow(row));
  } finally {
    await scratch.close();
    process.off('SIGINT', interrupt);
  }
}

function quit(message: string): never {
  console.error(message);
  process.exit(2);
}
