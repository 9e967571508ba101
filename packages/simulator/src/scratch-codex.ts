import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface ScratchOptions {
  /** The simulator's origin. */
  origin: string;
  login?: 'apikey' | 'chatgpt';
  /** The API key, or a part of the login token. */
  secret?: string;
  /** `custom` defines and selects a provider named `local`, which Codex reaches over SSE. */
  provider?: 'openai' | 'custom';
  /** Top-level keys for `config.toml`. */
  settings?: string;
  /** Tables for the end of `config.toml`. */
  tables?: string;
  /** The working folder, from `root`. Several Codex homes may share one. */
  project?: string;
}

interface ScratchCodex {
  /** The working folder: an empty git repository. */
  project: string;
  codexHome: string;
  /** A whole environment, but for `PATH`. */
  env: Record<string, string>;
}

/** Folders, config and a made-up login under `root`, with which real Codex can reach the simulator and nothing else. */
export function prepareScratchCodex(root: string, options: ScratchOptions): ScratchCodex {
  // Siblings, since Codex warns when its home is under its temporary folder.
  const folder = (name: string): string => {
    mkdirSync(join(root, name), { recursive: true });
    return join(root, name);
  };
  const project = folder(options.project ?? 'project');
  const codexHome = folder('codex');

  // With none of the caller's variables: `GIT_DIR` would send this to a real repository.
  execFileSync('git', ['init', '--quiet', project], { stdio: 'ignore', env: { PATH: process.env.PATH } });
  writeFileSync(join(codexHome, 'config.toml'), config(project, options));
  writeFileSync(join(codexHome, 'auth.json'), JSON.stringify(login(options)));

  const env = {
    HOME: folder('home'),
    TMPDIR: folder('tmp'),
    CODEX_HOME: codexHome,
    HTTPS_PROXY: options.origin,
    CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${options.origin}/oauth/token`,
  };
  return { project, codexHome, env };
}

function config(project: string, { origin, provider, settings = '', tables = '' }: ScratchOptions): string {
  const custom = provider === 'custom';
  return `openai_base_url = "${origin}/v1"
chatgpt_base_url = "${origin}/backend-api"
check_for_update_on_startup = false
${custom ? 'model_provider = "local"' : ''}
${settings}

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false
daemon_updates = false

[projects.${JSON.stringify(project)}]
trust_level = "trusted"

${custom ? `[model_providers.local]\nname = "Local"\nbase_url = "${origin}/v1"` : ''}
${tables}
`;
}

function login({ login = 'apikey', secret = 'sk-dummy' }: ScratchOptions): object {
  if (login === 'apikey') return { auth_mode: 'apikey', OPENAI_API_KEY: secret };

  const claims = {
    exp: 4_102_444_800,
    'https://api.openai.com/auth': { chatgpt_plan_type: 'pro', chatgpt_account_id: 'acct' },
  };
  const parts = [{ alg: 'none' }, claims].map((part) =>
    Buffer.from(JSON.stringify(part)).toString('base64url'),
  );
  const token = [...parts, secret].join('.');
  return {
    auth_mode: 'chatgpt',
    tokens: { id_token: token, access_token: token, refresh_token: 'unused', account_id: 'acct' },
    last_refresh: new Date().toISOString(),
  };
}
