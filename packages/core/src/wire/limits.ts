export const MEBIBYTE = 1024 * 1024;

/** Past these, traffic is still forwarded, and its turn is marked as uninspected. */
export const LARGEST_INSPECTED_REQUEST = 64 * MEBIBYTE;
export const LARGEST_INSPECTED_EVENT = 32 * MEBIBYTE;
export const LARGEST_DECODED_REPLY = 256 * MEBIBYTE;
/** The most that HTTP allows (RFC 9659). The decoder moves its whole window for each block. */
export const LARGEST_ZSTD_WINDOW = 8 * MEBIBYTE;

/** Parsed, a byte of `[[[` or `{},{},` takes tens of bytes. Codex itself reads 128 levels. */
export const DEEPEST_NESTING = 512;
export const MOST_JSON_VALUES = 2_000_000;
export const MOST_INPUT_ITEMS = 200_000;

/** A WebSocket message is held whole before it is forwarded, so past this one the socket closes with 1009. */
export const LARGEST_SOCKET_MESSAGE = 256 * MEBIBYTE;

/** For all the requests, events and messages that are on their way in at one time. */
export const MOST_BYTES_HELD = 256 * MEBIBYTE;
/** Up to this size, one is held however full the rest is, so that a flood of large ones costs the usual ones nothing. */
export const LARGEST_ALWAYS_HELD = 4 * MEBIBYTE;

/** No model takes or gives this much in one response. A few counts near 2^53 would overflow SQLite's sums for good. */
export const MOST_TOKENS = 1_000_000_000;
