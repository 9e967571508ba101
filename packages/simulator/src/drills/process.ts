import type { Cause } from '@blackbox/core/model/causes';
import { calls, runs, says, saysNothing } from '../reply.ts';
import { story } from '../story.ts';
import type { Drill } from './drill.ts';
import { DONE } from './props.ts';

const CANNOT_START = calls('exec_command', { cmd: 'ls', workdir: '/no/such/folder' });

function endsRun(cause: Cause, exitCode: number): Pick<Drill, 'expected' | 'exitCode' | 'state'> {
  return { expected: { cause, severity: 'stop', active: true }, exitCode, state: 'stop' };
}

/** What goes wrong around Codex rather than on its wire. */
export const PROCESS_DRILLS: Drill[] = [
  {
    name: 'do-nothing',
    story: 'The model replies with nothing at all, and Codex exits 0.',
    scenario: () => story([saysNothing()]),
    ...endsRun('empty_output', 10),
  },
  {
    name: 'stdin-idle',
    story: 'The caller leaves stdin open and sends nothing, which Codex alone would wait on forever.',
    scenario: () => story([DONE]),
    transports: ['websocket'],
    stdin: 'open',
    expected: { cause: 'stdin_idle', severity: 'info', active: false },
    exitCode: 0,
    state: 'ended',
  },
  {
    name: 'sandbox-failure',
    story: 'No command can start, the model reports success anyway, and Codex exits 0.',
    scenario: () => story([CANNOT_START, CANNOT_START, DONE]),
    codexFlags: ['-m', 'gpt-5.5'],
    ...endsRun('sandbox_failure', 10),
  },
  {
    name: 'verification-failed',
    story: 'The model says twice that it has fixed the build, and the check fails both times.',
    scenario: () => story([runs('git status --short'), says('The build is fixed.')]),
    transports: ['websocket'],
    runFlags: ['--verify', 'test -e fixed', '--attempts', '2'],
    ...endsRun('verification_failed', 11),
  },
  {
    name: 'artifact-missing',
    story: 'The model says that it has written the report, and there is no such file.',
    scenario: () => story([says('I have written report.md.')]),
    transports: ['websocket'],
    runFlags: ['--expect', 'report.md'],
    ...endsRun('artifact_missing', 11),
  },
  {
    name: 'config-error',
    story: 'The config asks for the chat API, which Codex has dropped.',
    scenario: () => story([DONE]),
    transports: ['sse'],
    codex: { provider: 'custom', tables: 'wire_api = "chat"' },
    ...endsRun('codex_config_error', 1),
    state: null,
  },
  {
    name: 'no-first-request',
    story: 'An MCP server that Codex requires never answers, so no model request is made.',
    scenario: () => story([DONE]),
    transports: ['sse'],
    codex: {
      provider: 'custom',
      tables:
        '[mcp_servers.mute]\ncommand = "sleep"\nargs = ["60"]\nrequired = true\nstartup_timeout_sec = 60',
    },
    runFlags: ['--start-timeout', '2s'],
    ...endsRun('no_first_request', 124),
    state: null,
  },
];
