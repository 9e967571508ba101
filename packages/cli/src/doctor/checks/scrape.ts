import { scrapeProblem } from '../../stack/probes.ts';
import { originAt } from '../../stack/services.ts';
import { failed, ok, skipped } from '../check.ts';
import { serviceCheck } from '../service-check.ts';

export const scrape = serviceCheck('scrape', 'prometheus', async ({ port }, machine) => {
  const recorder = await machine.recorder();
  if (!recorder) return skipped('The recorder is not running.');

  const problem = await scrapeProblem(port, recorder.ports.api);
  return problem
    ? failed(problem, `Run \`blackbox up\`, and see ${originAt(port)}/targets.`)
    : ok(`Prometheus reads ${recorder.apiUrl}/metrics.`);
});
