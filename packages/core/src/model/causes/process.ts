import type { CauseEntries } from './entry.ts';

export const PROCESS_CAUSES = {
  stdin_idle: {
    source: 'process',
    meaning:
      'The caller left stdin open and sent nothing, so Codex would have waited forever. Blackbox closed it.',
    fix: 'Pass `--stdin close` or redirect from /dev/null to skip the wait.',
  },
  stdin_late: {
    source: 'process',
    meaning: 'Input arrived on stdin after Blackbox had closed it as idle, so Codex ran without it.',
    fix: 'Run again with `--stdin wait`.',
  },
  codex_config_error: {
    source: 'process',
    meaning: 'Codex exited with an error before it made any model request.',
    fix: "Fix what Codex's error names; `blackbox doctor` checks its config.",
  },
  no_first_request: {
    source: 'process',
    meaning: 'Codex was running but made no model request in time.',
    fix: 'Look for an MCP server, hook or login that blocks start-up, or raise `--start-timeout`.',
  },
  no_evidence: {
    source: 'process',
    meaning: 'Codex exited 0, but no turn passed the recorder.',
    fix: 'Run `blackbox config codex` to see where each provider goes; a wrapper or managed config may override it.',
  },
  empty_output: {
    source: 'wire',
    meaning: "Codex exited 0, but the model's replies held no message and no tool call.",
    fix: "Run it again; if it repeats, check that the model and its server support Codex's tools.",
  },
  sandbox_failure: {
    source: 'rollout',
    meaning: 'Codex exited 0, but the environment kept every command from starting.',
    fix: 'Try `codex sandbox -- true` in the same environment, and fix what it reports.',
  },
  output_blocked: {
    source: 'process',
    meaning: 'Whoever started Blackbox is not reading its output, so the run cannot finish.',
    fix: 'Read both stdout and stderr while the run goes on, or redirect them to files.',
  },
  verification_failed: {
    source: 'process',
    meaning: 'The `--verify` command still failed after the last attempt.',
    fix: "Read the check's output, then resume the session or raise `--attempts`.",
  },
  artifact_missing: {
    source: 'process',
    meaning: 'A file named by `--expect` was not created or changed.',
    fix: 'Name the file in the prompt, and check that the sandbox may write it (`--sandbox workspace-write`).',
  },
  timed_out: {
    source: 'process',
    meaning: 'The run passed its `--timeout`.',
    fix: 'Raise `--timeout`, or resume the session to finish the work.',
  },
  supervisor_lost: {
    source: 'process',
    meaning: '`blackbox run` was killed, so the recorder ended what it had started.',
    fix: 'Find what killed it (a CI timeout, low memory, kill -9); SIGTERM lets a run end with its own verdict.',
  },
  recorder_restarted: {
    source: 'process',
    meaning:
      'The recorder died under a live run and was started again. Turns that it cut have unknown usage.',
    fix: 'Nothing, if it happened once; otherwise read recorder.log in the data folder.',
  },
} satisfies CauseEntries;
