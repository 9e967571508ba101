declare const BLACKBOX_VERSION: string | undefined;

/** The package version and a hash of the sources, set by the build. */
export const VERSION = typeof BLACKBOX_VERSION === 'string' ? BLACKBOX_VERSION : 'unbuilt';

/** Of two dotted version numbers. */
export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}
