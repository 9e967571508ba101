import type { RuleWish } from '@blackbox/core/guard/rules/sources';
import type { Config } from '@blackbox/core/home/config-schema';
import type { Home } from '@blackbox/core/home/paths';

/** Flags add to the config's rules: naming one more file must not lift the others. */
export function ruleWishes(flags: string[], { guard }: Config, home: Home): RuleWish[] {
  return [
    ...(guard?.rules ?? []).map((name) => ({ name, from: home.folder })),
    ...flags.map((name) => ({ name, from: process.cwd() })),
  ];
}
