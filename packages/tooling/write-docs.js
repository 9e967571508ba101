import { writeFileSync } from 'node:fs';
import { CAUSES_PAGE, CAUSES_PAGE_FILE } from './causes-page.js';

writeFileSync(CAUSES_PAGE_FILE, CAUSES_PAGE);
console.log('Wrote docs/causes.md');
