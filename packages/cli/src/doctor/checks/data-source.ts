import { dashboardProblem, dataSourceProblem } from '../../stack/probes.ts';
import { failed, ok } from '../check.ts';
import { serviceCheck } from '../service-check.ts';

export const dataSource = serviceCheck('data-source', 'grafana', async ({ name, port }) => {
  const problem = (await dashboardProblem(port)) ?? (await dataSourceProblem(port));
  return problem
    ? failed(problem, `See \`docker logs ${name}\`, and run \`blackbox up\`.`)
    : ok('Grafana serves the dashboard, and a query through it reaches Prometheus.');
});
