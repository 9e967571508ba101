import { gunzipSync } from 'node:zlib';
import { ZSTDDecoder } from 'zstddec';
import { LARGEST_INSPECTED_REQUEST } from './limits.ts';

// A ChatGPT login packs every request, whole. This decoder is the quick one for that, but cannot follow a stream.
const zstd = new ZSTDDecoder();

/** A request's body without its `Content-Encoding`. `null` where it is damaged, or unpacks past the limit. */
export async function decodeRequest(body: Uint8Array, encoding: string | null): Promise<Buffer | null> {
  try {
    if (encoding === 'gzip') return gunzipSync(body, { maxOutputLength: LARGEST_INSPECTED_REQUEST });
    if (encoding !== 'zstd') return asBuffer(body);

    await zstd.init();
    // The size is the room that it may fill. It answers any fault with no bytes.
    const bytes = zstd.decode(body, LARGEST_INSPECTED_REQUEST);
    return bytes.length > 0 ? asBuffer(bytes) : null;
  } catch {
    return null;
  }
}

function asBuffer({ buffer, byteOffset, length }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, length);
}
