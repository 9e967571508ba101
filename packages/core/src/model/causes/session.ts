import type { CauseEntries } from './entry.ts';

export const SESSION_CAUSES = {
  context_high: {
    source: 'wire',
    meaning: "A thread has nearly filled Codex's context window.",
    fix: 'Finish the current step, then compact or start a new session.',
  },
  cache_miss: {
    source: 'wire',
    meaning: 'A large prompt was billed mostly uncached, in a thread that had had cache hits.',
    fix: 'Keep the model, tools and instructions the same within a session.',
  },
  polling_drain: {
    source: 'wire',
    meaning: 'Many turns did nothing but wait, and each resent the whole context.',
    fix: 'Tell Codex to wait with longer timeouts.',
  },
  tool_loop: {
    source: 'rollout',
    meaning: 'The same call keeps failing in the same way, with no edit between.',
    fix: 'Stop Codex if it is still at it; fix the failure, or tell it another way.',
  },
  reply_loop: {
    source: 'wire',
    meaning: 'The model keeps giving the same reply, with no tool call and no new input.',
    fix: 'Stop Codex if it is still at it; look for a hook or goal that keeps restarting it.',
  },
  compaction_loop: {
    source: 'wire',
    meaning: 'The session keeps compacting, with no edit between.',
    fix: 'Start a new session with a narrower task.',
  },
  subagent_fanout: {
    source: 'wire',
    meaning: 'Many subagents are working at once, or they are nested deeply.',
    fix: "Cap agents in Codex's config, or give the run a budget.",
  },
  tool_waiting: {
    source: 'wire',
    meaning: 'A tool was called long ago, and no request has followed.',
    fix: 'Check whether the command is hung or waits for approval.',
  },
  quota_low: {
    source: 'wire',
    meaning: 'A quota window is nearly used up, or on course to run out before its reset.',
    fix: 'Keep the rest for what matters, or use a smaller model.',
  },
  budget_exceeded: {
    source: 'policy',
    meaning: 'A guard rule refused a request.',
    fix: 'Raise or remove the limit that the refusal names.',
  },
  action_waiting: {
    source: 'policy',
    meaning: 'An action rule holds a tool call until a person answers.',
    fix: '`blackbox approve` shows it.',
  },
  action_denied: {
    source: 'policy',
    meaning: 'An action rule refused a tool call.',
    fix: 'Nothing, if the rule is right; otherwise edit it.',
  },
} satisfies CauseEntries;
