import { expect, test } from 'vitest';
import { keyedHash } from '../privacy/keyed-hash.ts';
import { NO_BOOKMARK } from './bookmark.ts';
import { readRequest } from './request.ts';

const imageOf = (letter: string): string => `data:image/png;base64,${letter.repeat(1000)}`;

function outputRead(output: unknown) {
  const input = [{ type: 'function_call_output', output, call_id: 'call' }];
  const chunks = [Buffer.from(JSON.stringify({ input }))];
  return readRequest({ chunks, bookmark: NO_BOOKMARK }, keyedHash('token'))?.toolOutputs.get('call');
}

test("a tool's text is read from between its images", () => {
  const [image, text] = [
    { type: 'input_image', image_url: imageOf('A') },
    { type: 'input_text', text: 'é' },
  ];
  expect(outputRead([text])).toBeDefined();
  expect(outputRead([image, text, image])).toEqual(
    outputRead([{ type: 'input_image' }, text, { type: 'input_image' }]),
  );
});

test('two outputs that only look like images are told apart', () => {
  expect(outputRead(imageOf('A'))).not.toEqual(outputRead(imageOf('B')));
});
