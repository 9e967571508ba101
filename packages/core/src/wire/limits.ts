const MEBIBYTE = 1024 * 1024;

/** Past these, traffic is still forwarded, and its turn is marked as uninspected. */
export const LARGEST_INSPECTED_REQUEST = 64 * MEBIBYTE;
export const LARGEST_INSPECTED_EVENT = 32 * MEBIBYTE;
export const LARGEST_DECODED_REPLY = 256 * MEBIBYTE;
/** The most that HTTP allows (RFC 9659). The decoder moves its whole window for each block. */
export const LARGEST_ZSTD_WINDOW = 8 * MEBIBYTE;

/** A WebSocket message is held whole before it is forwarded, so past this one the socket closes with 1009. */
export const LARGEST_SOCKET_MESSAGE = 256 * MEBIBYTE;
