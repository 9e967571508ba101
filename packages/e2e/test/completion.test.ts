import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { seedHome } from '../bench/lib/seed.ts';
import { BLACKBOX, startRig } from './fixtures/rig.ts';

async function rigWithCommand() {
  const rig = await startRig(story([]));
  writeFileSync(join(rig.project, 'blackbox'), `#!/bin/sh\nexec node ${BLACKBOX} "$@"\n`);
  chmodSync(join(rig.project, 'blackbox'), 0o755);
  seedHome(rig.home, 2, 1);
  return { rig, env: { PATH: `${rig.project}:${rig.env.PATH}` } };
}

test.each([
  ['po', ['postmortem']],
  ['config ""', ['codex']],
  ['usage --by m', ['month', 'model']],
  ['run --stdin ""', ['auto', 'wait', 'close']],
  ['run --max-t', ['--max-tokens', '--max-turns']],
  ['run --timeout 5m ""', ['codex']],
  ['run codex exec --max-t', []],
  ['postmortem --format html ""', ['last', 'session-0', 'session-1']],
  ['import ""', []],
])('in bash, `blackbox %s` completes to %j', async (typed, expected) => {
  const { rig, env } = await rigWithCommand();
  const script = `eval "$(blackbox completion bash)"; COMP_WORDS=(blackbox ${typed}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    _blackbox; echo \${COMPREPLY[*]}`;

  expect(await rig.start('bash', ['-c', script], { env })).toMatchObject({
    stdout: `${expected.join(' ')}\n`,
    stderr: '',
  });
});
