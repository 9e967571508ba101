import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { LARGEST_DECODED_REPLY, LARGEST_INSPECTED_EVENT } from '../wire/limits.ts';
import { zstdReader } from '../wire/zstd.ts';

/** Undoes a reply's `Content-Encoding` as it streams. The reply itself is forwarded as it came. */
export interface Decoder {
  write(bytes: Buffer): void;
  /** Calls back once all that was written has been passed on. */
  end(onDone: () => void): void;
}

interface DecoderOutput {
  onBytes(bytes: Buffer): void;
  /** The rest cannot be read. */
  onUnreadable(): void;
}

// A stream that is cut short is no fault of its encoding, and what came before the cut still counts.
const TOLERANT = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
const TOLERANT_BROTLI = { finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH };

export function decoderFor(encoding: string | undefined, output: DecoderOutput): Decoder {
  switch (encoding?.toLowerCase() ?? 'identity') {
    case 'identity':
      return { write: output.onBytes, end: (onDone) => onDone() };
    case 'zstd':
      return zstdDecoder(output);
    case 'br':
      return zlibDecoder(zlib.createBrotliDecompress(TOLERANT_BROTLI), output);
    default:
      return zlibDecoder(zlib.createUnzip(TOLERANT), output);
  }
}

function zlibDecoder(stream: Transform, output: DecoderOutput): Decoder {
  const closed = new Promise((resolve) => stream.on('close', resolve));
  let size = 0;
  stream.on('error', output.onUnreadable).on('data', (bytes: Buffer) => {
    size += bytes.length;
    if (size > LARGEST_DECODED_REPLY) stream.destroy(new RangeError('Too large'));
    else output.onBytes(bytes);
  });

  return {
    write: (bytes) => stream.destroyed || stream.write(bytes),
    end(onDone) {
      stream.end();
      closed.then(onDone);
    },
  };
}

function zstdDecoder(output: DecoderOutput): Decoder {
  // Unlike zlib, this decodes a piece in one go, during which every other stream waits.
  let fromThisPiece = 0;
  let read: ReturnType<typeof zstdReader> | null = zstdReader(LARGEST_DECODED_REPLY, (bytes) => {
    fromThisPiece += bytes.length;
    if (fromThisPiece > LARGEST_INSPECTED_EVENT) throw new RangeError('Too large');
    output.onBytes(bytes);
  });

  function push(bytes: Buffer, isLast: boolean): void {
    try {
      fromThisPiece = 0;
      read?.(bytes, isLast);
    } catch {
      read = null;
      if (!isLast) output.onUnreadable();
    }
  }

  return {
    write: (bytes) => push(bytes, false),
    end(onDone) {
      push(Buffer.alloc(0), true);
      onDone();
    },
  };
}
