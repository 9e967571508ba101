/** Where Codex sends requests when its config names no URL. */
export const DEFAULT_UPSTREAMS = {
  apiKey: 'https://api.openai.com/v1',
  chatgpt: 'https://chatgpt.com/backend-api/codex',
  /** The default of `chatgpt_base_url`, which serves account calls and is never routed. */
  chatgptAccount: 'https://chatgpt.com/backend-api',
  ollama: 'http://localhost:11434/v1',
  lmstudio: 'http://localhost:1234/v1',
} as const;
