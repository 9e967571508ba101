import { readAddress } from '@blackbox/core/home/address';
import { asText } from '@blackbox/core/model/json';
import { isProxyUrl } from '@blackbox/core/model/route';
import { codexConfigs } from '../../desktop/pointer.ts';
import { DEFAULT_PORTS } from '../../stack/recorder.ts';
import { type Check, failed, ok } from '../check.ts';

/** An older recipe for Codex Desktop pointed both base URLs at the proxy. */
export const chatgptBaseUrl: Check = {
  name: 'chatgpt-base-url',
  async run({ home, settings }) {
    const ports = [(await settings()).proxy_port, readAddress(home)?.ports.proxy, DEFAULT_PORTS.proxy];
    const config = codexConfigs(home).find(({ settings }) =>
      ports.some((port) => isProxyUrl(asText(settings.chatgpt_base_url) ?? '', port)),
    );
    if (!config) return ok('Account calls do not go through the proxy.');
    return failed(
      `chatgpt_base_url in ${config.file} points at the proxy, so Codex can send model requests round it, unrecorded.`,
      'Remove that line. `blackbox up --desktop` prints the only one that is needed.',
    );
  },
};
