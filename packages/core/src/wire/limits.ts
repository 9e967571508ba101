const MEBIBYTE = 1024 * 1024;

/** Past these, traffic is still forwarded, and its turn is marked as uninspected. */
export const LARGEST_INSPECTED_REQUEST = 64 * MEBIBYTE;
export const LARGEST_INSPECTED_EVENT = 32 * MEBIBYTE;

/** A WebSocket message is held whole before it is forwarded, so past this one the socket closes with 1009. */
export const LARGEST_SOCKET_MESSAGE = 256 * MEBIBYTE;
