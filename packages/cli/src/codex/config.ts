import { join } from 'node:path';
import type { JsonObject } from '@blackbox/core/model/json';
import { withoutDetour } from './base-urls.ts';
import { flagSettings } from './config-flags.ts';
import type { Installation } from './installation.ts';
import { effectiveSettings, type Layer, readLayer, requirementsLayer } from './layers.ts';
import { accountOverrides, type Login, readLogin } from './login.ts';
import { projectLayers } from './project-config.ts';
import { remoteLayers } from './remote-policy.ts';
import { hasOption, optionValue, type Tokens } from './tokens.ts';

/** Codex's config, as one command line would see it. Can hold secrets. */
export interface CodexConfig {
  settings: JsonObject;
  /** The part that the user's `-c` flags set. */
  flags: JsonObject;
  /** The layers that no `-c` can override. */
  enforced: Layer[];
  /** The files that `codex app-server` would read. */
  files: string[];
  login: Login;
}

interface ConfigContext {
  tokens: Tokens;
  isHeadless: boolean;
  project: string;
}

export async function loadConfig(codex: Installation, context: ConfigContext): Promise<CodexConfig> {
  const system = readLayer(join(codex.systemFolder, 'config.toml'));
  const user = userFiles(codex, context.tokens).map((file) => withoutDetour(readLayer(file), codex.detour));
  const flags = { source: '-c', settings: await flagSettings(codex, context.tokens) };
  const managed = { ...readLayer(join(codex.systemFolder, 'managed_config.toml')), enforced: true };
  const required = requirementsLayer(readLayer(join(codex.systemFolder, 'requirements.toml')));

  const local = effectiveSettings([system, ...user, flags, managed]);
  const login = readLogin(codex, local, context.isHeadless);
  const files = [system.source, join(codex.home, 'config.toml'), managed.source, required.source];
  const remote = await remoteLayers(codex, login, files, accountOverrides(local));

  const defaults = remote.filter((layer) => !layer.enforced);
  const enforced = [managed, ...remote.filter((layer) => layer.enforced), required];
  const project = projectLayers(context.project, local);
  const settings = effectiveSettings([system, ...defaults, ...user, ...project, flags, ...enforced]);
  return { settings, flags: flags.settings, enforced, files, login };
}

function userFiles({ home }: Installation, tokens: Tokens): string[] {
  if (hasOption(tokens, 'ignore-user-config')) return [];
  const profile = optionValue(tokens, 'profile');
  const names = profile ? ['config.toml', `${profile}.config.toml`] : ['config.toml'];
  return names.map((name) => join(home, name));
}
