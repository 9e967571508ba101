// Input items like Codex's. Source code brings the escaped quotes and newlines that make JSON slow to scan.
import { randomBytes, randomUUID } from 'node:crypto';
import type { Item } from '@blackbox/simulator/request';

export function opening(): Item[] {
  const exec = { type: 'custom', name: 'exec', description: sourceCode(20) };
  return [
    { type: 'additional_tools', role: 'developer', tools: [exec] },
    { type: 'message', role: 'user', content: [{ type: 'input_text', text: 'Find the slow query.' }] },
  ];
}

/** One earlier turn, of about 4 KB. */
export function pastTurn(number: number): Item[] {
  const callId = `call_${randomUUID()}`;
  return [
    { type: 'reasoning', summary: [], encrypted_content: randomBytes(900).toString('base64') },
    { ...toolCall(number), call_id: callId },
    toolOutput(callId, 30),
  ];
}

export function toolCall(number: number): Item {
  const input = `text(await tools.exec_command({cmd:"sed -n 1,80p src/module${number}.ts"}))`;
  return { type: 'custom_tool_call', name: 'exec', input };
}

export function toolOutput(callId: unknown, lines: number): Item {
  const texts = ['Script completed\nOutput:\n', `// ${callId}\n${sourceCode(lines)}`];
  const output = texts.map((text) => ({ type: 'input_text', text }));
  return { type: 'custom_tool_call_output', call_id: callId, output };
}

function sourceCode(lines: number): string {
  const line = (number: number) =>
    `  const row${number} = await store.find({ table: "orders", ids: [${number}, ${number + 1}] });\n`;
  return Array.from({ length: lines }, (_, number) => line(number)).join('');
}

export function screenshot(bytes: number): Item {
  const image_url = `data:image/png;base64,${randomBytes(bytes * 0.75).toString('base64')}`;
  return { type: 'message', role: 'user', content: [{ type: 'input_image', image_url }] };
}
