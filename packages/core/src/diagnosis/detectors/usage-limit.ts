import { codesOf, failureDetector } from '../failures.ts';

export const usageLimit = failureDetector(
  'usage_limit',
  ({ error }) => ({
    seen: `The upstream reports the plan's limit or the account's credit used up${codesOf(error)}`,
    next_action:
      error.retry_at === null ? "Check the account's plan and credit: no reset time was given." : undefined,
  }),
  { isFinal: true },
);
