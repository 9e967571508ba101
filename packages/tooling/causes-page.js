import { PROCESS_CAUSES } from '@blackbox/core/model/causes/process';
import { SESSION_CAUSES } from '@blackbox/core/model/causes/session';
import { WIRE_CAUSES } from '@blackbox/core/model/causes/wire';

/** @import { CauseEntries } from '@blackbox/core/model/causes/entry' */

export const CAUSES_PAGE_FILE = new URL('../../docs/causes.md', import.meta.url);

export const CAUSES_PAGE = `<!-- Written by \`npm run docs\` from packages/core/src/model/causes/. -->

# Causes

Every finding names one of these causes, and says what was seen, what it cost and what to do next. A finding is active while its condition holds, and then stays in the postmortem as a past one. The most severe active finding sets [the session's state](guard.md). The limits at which causes are named are [settings](settings.md#thresholds).

${section('The process', PROCESS_CAUSES)}

${section('The wire', WIRE_CAUSES)}

${section('The session', SESSION_CAUSES)}
`;

/**
 * @param {string} title
 * @param {CauseEntries} causes
 */
function section(title, causes) {
  const entries = Object.entries(causes).map(
    ([name, { meaning, fix }]) => `### \`${name}\`\n\n${meaning}\n\n**Fix:** ${fix}`,
  );
  return [`## ${title}`, ...entries].join('\n\n');
}
