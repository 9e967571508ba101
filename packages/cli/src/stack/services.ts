import { LOOPBACK } from '@blackbox/core/home/address';

export const SERVICES = {
  prometheus: { title: 'Prometheus', defaultPort: 9092, page: '', startsWithinMs: 45_000 },
  // Its first start builds its database.
  grafana: { title: 'Grafana', defaultPort: 3000, page: '/d/codex-blackbox-main', startsWithinMs: 120_000 },
} as const;

export type Service = keyof typeof SERVICES;

export const SERVICE_NAMES = Object.keys(SERVICES) as Service[];

export function originAt(port: number): string {
  return `http://${LOOPBACK}:${port}`;
}

export function pageOf(service: Service, port: number): string {
  return originAt(port) + SERVICES[service].page;
}
