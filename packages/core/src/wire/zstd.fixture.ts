// Frames made by hand, since no encoder writes ones like these. The layout is RFC 8878's.

const MAGIC = [0x28, 0xb5, 0x2f, 0xfd];
const [RAW, REPEATED] = [0, 1];
const FULL_BLOCK = 128 * 1024;

export function frameHeader(windowBits: number): Buffer {
  return Buffer.of(...MAGIC, 0, (windowBits - 10) << 3);
}

/** A frame that states its size, which then serves as its window. */
export function sizedFrameHeader(size: number): Buffer {
  const header = Buffer.of(...MAGIC, 0xa0, 0, 0, 0, 0);
  header.writeUInt32LE(size, 5);
  return header;
}

export function rawBlock(text: string, isLast = false): Buffer {
  return Buffer.concat([blockHeader(RAW, Buffer.byteLength(text), isLast), Buffer.from(text)]);
}

/** `count` blocks of four bytes, each of which unpacks to `size` times the character. */
export function repeatedBlocks(character: string, size: number, count: number): Buffer {
  const block = Buffer.concat([blockHeader(REPEATED, size, false), Buffer.from(character)]);
  return Buffer.alloc(count * block.length, block);
}

/** 128 KB that unpack to 4 GiB. */
export function zstdBomb(character: string, start = ''): Buffer {
  const blocks = repeatedBlocks(character, FULL_BLOCK, 32_768);
  return Buffer.concat([frameHeader(17), rawBlock(start), blocks, rawBlock('', true)]);
}

function blockHeader(type: number, size: number, isLast: boolean): Buffer {
  const header = Buffer.alloc(3);
  header.writeUIntLE((size << 3) | (type << 1) | Number(isLast), 0, 3);
  return header;
}
