// What Prometheus is told of a service's calls.
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { CallService } from '../flow/service/service.ts';

const registries = new WeakMap<CallService, Registry>();

/** They count from the first time that this is called. */
export function metricsOf(calls: CallService): Registry {
  const known = registries.get(calls);
  if (known) return known;
  const registry = new Registry();
  const registers = [registry];
  const ended = new Counter({
    name: 'deskhand_calls_total',
    help: 'Calls that this server has ended. A repeat of a key does not count.',
    labelNames: ['flow', 'status'],
    registers,
  });
  const time = new Histogram({
    name: 'deskhand_call_duration_seconds',
    help: 'The time from the first step of a call to its answer.',
    labelNames: ['flow'],
    buckets: [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300],
    registers,
  });
  const refused = new Counter({
    name: 'deskhand_calls_refused_total',
    help: 'Calls that were turned away with nothing entered.',
    labelNames: ['code'],
    registers,
  });
  const waiting = new Gauge({ name: 'deskhand_calls_waiting', help: 'Calls that have not begun.', registers });
  // Prometheus takes no rate from a series that begins above zero.
  for (const { name: flow } of calls.flows) {
    for (const status of ['done', 'failed', 'uncertain']) ended.inc({ flow, status }, 0);
    time.zero({ flow });
  }
  calls.on('changed', () => waiting.set(calls.waiting));
  calls.on('refused', (code) => refused.inc({ code }));
  calls.on('ended', ({ flow, status }, seconds) => {
    ended.inc({ flow, status });
    time.observe({ flow }, seconds);
  });
  registries.set(calls, registry);
  return registry;
}
