import { type Check, ok } from '../check.ts';

export const sqlite: Check = {
  name: 'sqlite',
  async run() {
    // Loaded here, so that the other checks still run where the package is missing.
    const { openDatabase } = await import('@blackbox/core/store/database');
    openDatabase(':memory:').close();
    return ok('The native binding loads.');
  },
};
