import { type Check, type Machine, type Outcome, skipped } from './check.ts';
import type { CodexSetup, Target } from './codex-setup.ts';

/** A check that means something only once Codex's config has been read. `codex-config` says why it was not. */
export function codexCheck(
  name: string,
  run: (setup: CodexSetup, machine: Machine) => Outcome | Promise<Outcome>,
): Check {
  return {
    name,
    async run(machine) {
      const setup = await machine.codex().catch(() => null);
      return setup ? run(setup, machine) : skipped("Codex's config has not been read.");
    },
  };
}

/** A check that also needs the provider's route. `upstream` says why there is none. */
export function targetCheck(
  name: string,
  run: (target: Target, setup: CodexSetup) => Outcome | Promise<Outcome>,
): Check {
  return codexCheck(name, async (setup, machine) => {
    const target = await machine.target().catch(() => null);
    return target ? run(target, setup) : skipped('The provider has no route.');
  });
}
